package envs

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Objective is something that an environment measures, and that is to be made small.
type Objective struct {
	Name string `json:"name"`           // as in flags and columns, such as "flow_time"
	Unit string `json:"unit,omitempty"` // such as "s", or empty for the input's own
}

// ObjectiveList says what the numbers of [Objectives] mean, in their order.
type ObjectiveList []Objective

// TimeAndCost returns the objectives of an environment that names none.
func TimeAndCost() ObjectiveList { return ObjectiveList{{Name: "time"}, {Name: "cost"}} }

// Names returns the objectives' names.
func (l ObjectiveList) Names() (names []string) {
	for _, objective := range l {
		names = append(names, objective.Name)
	}
	return names
}

// String joins the names by commas, as --objectives takes them.
func (l ObjectiveList) String() string { return strings.Join(l.Names(), ",") }

// Index returns the position of the objective with a name, or -1. Letter case does not count, and a hyphen or a space
// may stand for an underscore.
func (l ObjectiveList) Index(name string) int {
	name = strings.NewReplacer("-", "_", " ", "_").Replace(strings.TrimSpace(name))
	return slices.IndexFunc(l, func(o Objective) bool {
		return strings.EqualFold(strings.ReplaceAll(o.Name, "-", "_"), name)
	})
}

// Choose returns the objectives that a text names, with commas between them.
func (l ObjectiveList) Choose(text string) (chosen ObjectiveList, _ error) {
	for name := range strings.SplitSeq(text, ",") {
		index := l.Index(name)
		if index < 0 {
			return nil, fmt.Errorf("there is no objective %.40q; choose from %s",
				strings.TrimSpace(name), strings.Join(l.Names(), ", "))
		}
		if slices.Contains(chosen, l[index]) {
			return nil, fmt.Errorf("the objective %s is named twice", l[index].Name)
		}
		chosen = append(chosen, l[index])
	}
	if len(chosen) > MaxObjectives {
		return nil, fmt.Errorf("%d objectives are named; choose at most %d", len(chosen), MaxObjectives)
	}
	return chosen, nil
}

// Map returns some totals by name.
func (l ObjectiveList) Map(totals Objectives) map[string]float64 {
	named := make(map[string]float64, len(l))
	for i, objective := range l {
		named[objective.Name] = totals.At(i)
	}
	return named
}

// Title is the objective's name with its unit, as on an axis: "flow time (h)".
func (o Objective) Title() string {
	title := strings.ReplaceAll(o.Name, "_", " ")
	if o.Unit != "" {
		title += " (" + o.Unit + ")"
	}
	return title
}

// Phrase names the objectives in a sentence: "time, cost and energy".
func (l ObjectiveList) Phrase() string {
	names := l.Names()
	if len(names) < 2 {
		return strings.Join(names, "")
	}
	return strings.Join(names[:len(names)-1], ", ") + " and " + names[len(names)-1]
}

// Cells returns the text of each objective's total.
func (l ObjectiveList) Cells(totals Objectives, format func(float64) string) (cells []string) {
	for i := range l {
		cells = append(cells, format(totals.At(i)))
	}
	return cells
}

// Format returns some totals after their names: "time 12, cost 3".
func (l ObjectiveList) Format(totals Objectives, format func(float64) string) string {
	cells := l.Cells(totals, format)
	for i, objective := range l {
		cells[i] = objective.Name + " " + cells[i]
	}
	return strings.Join(cells, ", ")
}

// Pairs returns the indices of every two objectives, which is how a front is drawn.
func (l ObjectiveList) Pairs() (pairs [][2]int) {
	for y := range l {
		for x := range y {
			pairs = append(pairs, [2]int{x, y})
		}
	}
	return pairs
}

// Label is what tables call the weights with a [Scope.Code]. For three or four objectives it gives their proportions,
// as in "2:1:1", which [ParseCode] also takes.
func (l ObjectiveList) Label(code string) string {
	const mostParts = 20
	goal, err := ParseCode(code)
	if err != nil || len(l) <= 2 {
		return code
	}
	for parts := 1.0; parts <= mostParts; parts++ {
		var amounts Objectives
		for i := range l {
			amounts.Set(i, math.Round(parts*goal.Weights.At(i)))
		}
		if d := amounts.Divided(parts).Minus(goal.Weights); d.Dot(d) < 1e-18 {
			return strings.Join(l.Cells(amounts, func(v float64) string { return strconv.Itoa(int(v)) }), ":")
		}
	}
	return strings.Join(l.Cells(goal.Weights, func(v float64) string { return strconv.FormatFloat(v, 'g', 4, 64) }), ":")
}

// ExplainLabels says how to read a [ObjectiveList.Label].
func (l ObjectiveList) ExplainLabels() string {
	switch len(l) {
	case 1:
		return fmt.Sprintf("The objective is %s, in units of each instance's scale.", l[0].Name)
	case 2:
		return fmt.Sprintf("Weight 73 gives 0.7 to %s and 0.3 to %s; 100 is %[1]s alone, and 010 is %[2]s alone. "+
			"The objective is that weighted sum, in units of each instance's scale.", l[0].Name, l[1].Name)
	}
	return fmt.Sprintf("A weight gives the proportions of %s. The objective is that weighted sum, in units of each instance's scale.",
		l.Phrase())
}

// CheckWeights reports a goal that weighs more objectives than there are.
func (l ObjectiveList) CheckWeights(goal Goal) error {
	weights := goal.Weights.Array()
	if ObjectivesOf(weights[:len(l)]...) != goal.Weights {
		return fmt.Errorf("the weight %s is for more objectives than %s", goal.Code(), l.Phrase())
	}
	return nil
}

var objectiveName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_-]{0,39}$`)

// Check reports a list of the user's own that flags and columns could not hold.
func (l ObjectiveList) Check() error {
	if len(l) == 0 || len(l) > MaxObjectives {
		return fmt.Errorf("there are %d objectives; there must be from 1 to %d", len(l), MaxObjectives)
	}
	for i, objective := range l {
		if !objectiveName.MatchString(objective.Name) {
			return fmt.Errorf("an objective cannot be named %.60q; begin with a letter, and use up to 40 letters, digits, _ and -", objective.Name)
		}
		if l.Index(objective.Name) < i {
			return fmt.Errorf("the objective %s is named twice", objective.Name)
		}
	}
	return nil
}

// Weigh returns the goal with weights in the proportions of some amounts, which must have one for each objective.
func (l ObjectiveList) Weigh(amounts []float64) (Goal, error) {
	const most = 1e100
	if len(amounts) != len(l) {
		return Goal{}, fmt.Errorf("give one for each of %s, and not %d", l.Phrase(), len(amounts))
	}
	if !(slices.Min(amounts) >= 0 && slices.Max(amounts) > 0 && slices.Max(amounts) <= most) {
		return Goal{}, fmt.Errorf("each must be from 0 to %g, and one above 0", most)
	}
	return Weighted(ObjectivesOf(amounts...)), nil
}
