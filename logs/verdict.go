package logs

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/table"
)

// Verdict says in a few sentences how the run's policies stand against the rules and NSGA-II, and what training gained.
// It rests on the validation instances, on which the checkpoints were picked.
func (r *Run) Verdict() []string {
	sentences := []string{r.onFronts(), r.onSearch(), r.onGains(), r.onFrontGain(), r.onWeights(), r.onUnchanged(), r.onProgress()}
	return slices.DeleteFunc(sentences, func(s string) bool { return s == "" })
}

// onFronts compares the policy's fronts with those of the best rule and of NSGA-II.
func (r *Run) onFronts() string {
	c := r.Comparison
	policy, found := c.best(func(m string) bool { return IsLearnt(m) && !IsSearched(m) })
	if !found {
		return ""
	}
	var clauses []string
	if rule, found := c.best(func(m string) bool { return !IsLearnt(m) && !IsSearched(m) && !IsGenetic(m) }); found {
		clauses = append(clauses, against(policy, rule, "the best rule, "+rule.Method))
	}
	if genetic, found := c.best(IsGenetic); found {
		clauses = append(clauses, against(policy, genetic, geneticTitle(genetic.Method)))
	}
	text := fmt.Sprintf("The policy's fronts reach %.4f of the best known hypervolume, in %s an instance.",
		policy.Hypervolume, milliseconds(policy.Seconds))
	if len(clauses) > 0 {
		text += " That is " + strings.Join(clauses, ", and ") + "."
	}
	return text
}

func geneticTitle(method string) string {
	if method == "nsga2" {
		return "NSGA-II"
	}
	return "a short NSGA-II"
}

// onSearch compares the policy with the best rule when the same search follows both.
func (r *Run) onSearch() string {
	c := r.Comparison
	policy, found := c.best(func(m string) bool { return IsLearnt(m) && IsSearched(m) })
	if !found {
		return ""
	}
	text := fmt.Sprintf("With search they reach %.4f, in %s", policy.Hypervolume, milliseconds(policy.Seconds))
	if rule, found := c.best(func(m string) bool { return !IsLearnt(m) && IsSearched(m) }); found {
		text += ": " + against(policy, rule, "that rule with the same search")
	}
	return text + "."
}

func against(policy, other Compared, title string) string {
	const margin = 0.001 // of the best known hypervolume
	relation := "about level with"
	if ahead := policy.Hypervolume - other.Hypervolume; ahead > margin {
		relation = "ahead of"
	} else if ahead < -margin {
		relation = "behind"
	}
	return fmt.Sprintf("%s %s (%.4f, in %s)", relation, title, other.Hypervolume, milliseconds(other.Seconds))
}

// onWeights compares the policy with each weight's best rule.
func (r *Run) onWeights() string {
	var wins, ties, losses int
	var mean float64
	var last Standing
	for _, p := range r.Front {
		s, found := p.Standing()
		switch {
		case !found:
			return ""
		case s.Lead > 0:
			wins++
		case s.Lead < 0:
			losses++
		default:
			ties++
		}
		last = s
		mean += s.Lead / float64(len(r.Front))
	}
	switch len(r.Front) {
	case 0:
		return ""
	case 1:
		return fmt.Sprintf("The policy %s the best rule, %s%s.", verb(last.Lead), last.Rule.Method, byShare(", by ", last.Lead))
	}
	text := fmt.Sprintf("Of the %d weights, the policy beats the best rule at %d, ties with it at %d and loses to it at %d",
		len(r.Front), wins, ties, losses)
	if max(wins, ties, losses) == len(r.Front) {
		text = fmt.Sprintf("At all %d weights, the policy %s the best rule", len(r.Front), verb(last.Lead))
	}
	if mean < 0 {
		return text + byShare("; on average it is behind by ", mean) + "."
	}
	return text + byShare("; on average it leads by ", mean) + "."
}

func verb(lead float64) string {
	switch {
	case lead > 0:
		return "beats"
	case lead < 0:
		return "loses to"
	}
	return "ties with"
}

func byShare(words string, lead float64) string {
	if lead == 0 {
		return ""
	}
	return words + percent(math.Abs(lead))
}

// gain returns the share by which training lowered the objective.
func (h *History) gain() float64 {
	best, found := h.Best()
	if !found {
		return 0
	}
	return lead(best.Objective, h.Validations[0].Objective)
}

// onGains tells of the policy that gained most, which is usually the one that began from chance, and then of the others.
func (r *Run) onGains() string {
	improved := slices.DeleteFunc(slices.Clone(r.Weights), func(h History) bool { return h.gain() <= 0 })
	if len(improved) == 0 {
		return ""
	}
	slices.SortStableFunc(improved, func(a, b History) int { return cmp.Compare(b.gain(), a.gain()) })
	most := &improved[0]
	best, _ := most.Best()
	subject := "the objective"
	if most.Scope == envs.Conditioned {
		subject = "the mean objective"
	} else if len(r.Weights) > 1 {
		subject += " of weight " + r.Label(most.Code)
	}
	text := fmt.Sprintf("Training lowered %s by %s, from %s to %s.",
		subject, percent(most.gain()), table.Figure(most.Validations[0].Objective), table.Figure(best.Objective))
	if others := improved[1:]; len(others) > 0 {
		text += fmt.Sprintf(" It also improved %s, by up to %s.", r.listed(others), percent(others[0].gain()))
	}
	return text
}

func (r *Run) onFrontGain() string {
	h := r.FrontPolicy
	if h == nil || len(h.Baselines) == 0 || len(h.Validations) < 2 {
		return ""
	}
	best, _ := h.Best()
	if h.gain() <= 0 {
		return fmt.Sprintf("Training did not improve the front policy, which has %.4f times the hypervolume of %s.",
			math.Abs(best.Objective), FrontYardstick(h))
	}
	return fmt.Sprintf("Training raised the front policy from %.4f to %.4f times the hypervolume of %s.",
		math.Abs(h.Validations[0].Objective), math.Abs(best.Objective), FrontYardstick(h))
}

// FrontYardstick says what a front policy's validations are relative to.
func FrontYardstick(h *History) string {
	if len(h.Baselines) == 0 || h.Baselines[0].Method == "rules" {
		return "all the rules together"
	}
	return "the rule " + h.Baselines[0].Method
}

// onUnchanged tells apart the policies that had little to gain, as far as the rules can show, from those that failed to.
func (r *Run) onUnchanged() string {
	var level, behind []History
	for _, h := range r.Weights {
		if len(h.Validations) < 2 || h.gain() > 0 {
			continue
		}
		best, _ := h.Best()
		s, found := Point{Validation: best, Baselines: h.Baselines}.Standing()
		if found && s.Lead >= 0 {
			level = append(level, h)
		} else {
			behind = append(behind, h)
		}
	}
	var sentences []string
	if len(level) > 0 {
		sentences = append(sentences, fmt.Sprintf("Training changed nothing for %s, since the policy that it began from "+
			"was already as good there as every rule, and no update found a better one.", r.listed(level)))
	}
	if len(behind) > 0 {
		text := "Training changed nothing for " + r.listed(behind)
		if len(behind[0].Baselines) > 0 {
			text += ", although a rule does better there"
		}
		sentences = append(sentences, text+"; try more --updates.")
	}
	return strings.Join(sentences, " ")
}

func (r *Run) onProgress() string {
	unfinished := slices.DeleteFunc(slices.Clone(r.Histories()), func(h History) bool { return h.Progress.Done })
	if len(unfinished) == 0 {
		return ""
	}
	return "Training is unfinished for " + r.listed(unfinished) + "."
}

// listed names some policies, as in "the weights 73 and 82".
func (r *Run) listed(histories []History) string {
	slices.SortStableFunc(histories, func(a, b History) int { return a.Scope.Compare(b.Scope) })
	var weights, names []string
	for _, h := range histories {
		switch h.Scope {
		case envs.Conditioned:
			names = append(names, "the policy")
		case envs.Front:
			names = append(names, "the front policy")
		default:
			weights = append(weights, r.Label(h.Code))
		}
	}
	if len(weights) == 1 {
		names = slices.Insert(names, 0, "weight "+weights[0])
	} else if len(weights) > 1 {
		names = slices.Insert(names, 0, "the weights "+joined(weights))
	}
	return joined(names)
}

func joined(words []string) string {
	last := len(words) - 1
	if last == 0 {
		return words[0]
	}
	return strings.Join(words[:last], ", ") + " and " + words[last]
}

// Label is what tables call the weights with a code.
func (r *Run) Label(code string) string { return r.Objectives().Label(code) }

// percent keeps two significant digits, and never rounds up to 100%.
func percent(share float64) string {
	places := max(1-int(math.Floor(math.Log10(100*share))), 0)
	if share > 0.99 && share < 1 {
		return "over 99%"
	}
	return strconv.FormatFloat(100*share, 'f', places, 64) + "%"
}

func milliseconds(seconds float64) string {
	if seconds < 0.01 {
		return fmt.Sprintf("%.1f ms", 1000*seconds)
	}
	return fmt.Sprintf("%.0f ms", 1000*seconds)
}
