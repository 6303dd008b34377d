package ppo

import (
	"fmt"
	"testing"
)

func TestAdvantagesMatchAWorkedExample(t *testing.T) {
	// With gamma 0.9 the errors are 1+0.9·1-0.5 = 1.4, 0+0.9·2-1 = 0.8 and 3-2 = 1. With lambda 0.5 each
	// advantage adds 0.45 of the next: 1, then 0.8+0.45 = 1.25, then 1.4+0.5625 = 1.9625.
	steps := make([]step, 3)
	for i, row := range [][3]float32{{1, 0.5, 2}, {0, 1, 2}, {3, 2, 4}} {
		steps[i] = step{reward: row[0], decisions: [actors]decision{{value: row[1]}, {value: row[2]}}}
	}
	check := func(want string) {
		t.Helper()
		got := ""
		for _, s := range steps {
			got += fmt.Sprintf("[%.4f %.4f %.4f]",
				s.target, s.decisions[candidateActor].advantage, s.decisions[optionActor].advantage)
		}
		if got != want {
			t.Errorf("targets and advantages are %s, want %s", got, want)
		}
	}
	gae(steps, 0, 0.9, 0.5)
	check("[2.4625 1.9625 0.4625][2.2500 1.2500 0.2500][3.0000 1.0000 -1.0000]")
	advantages([]trajectory{{steps: steps}}, &Config{Group: 1, Gamma: 0.9, Lambda: 0.5})
	check("[2.4625 0.5583 0.5583][2.2500 -0.1542 0.3458][3.0000 -0.4042 -0.9042]")

	// Cut short in a state that is worth 10, the last error gains 0.9·10, the one before 0.45 of that, and so on.
	gae(steps, 10, 0.9, 0.5)
	check("[4.2850 3.7850 2.2850][6.3000 5.3000 4.3000][12.0000 10.0000 8.0000]")

	// A fade of 0.6 in the middle makes its discount 0.36: its error is 0.36·2-1 = -0.28, and it adds 0.18 of the next.
	steps[1].fade = 0.6
	gae(steps, 0, 0.9, 0.5)
	check("[1.8550 1.3550 -0.1450][0.9000 -0.1000 -1.1000][3.0000 1.0000 -1.0000]")
}

func TestAGroupIsJudgedAgainstItselfAtEachStep(t *testing.T) {
	var episodes []trajectory
	for _, rewards := range [][]float32{{1, 2}, {1, 4}, {100, 0}, {104, 0}} {
		episodes = append(episodes, trajectory{steps: []step{{reward: rewards[0]}, {reward: rewards[1]}}})
	}
	advantages(episodes, &Config{Envs: 4, Group: 2, Gamma: 1, Lambda: 1})
	var got []float32
	for _, e := range episodes {
		got = append(got, e.steps[0].decisions[optionActor].advantage, e.steps[1].decisions[optionActor].advantage)
	}
	if fmt.Sprint(got) != "[-1 -1 1 1 -2 0 2 0]" {
		t.Errorf("the advantages are %v", got)
	}
}

func TestEpisodesThatFadeAreJudgedAgainstOneAnotherAtEachMoment(t *testing.T) {
	// Both pass the same time in their first step, and the second then takes two steps at one moment. With a fade of a
	// half, their returns are (6, 8) and (4, 6, 5). Each loses the other's first from the same moment, and then the mean, -0.6.
	one := []step{{reward: 2, fade: 0.5}, {reward: 8}}
	other := []step{{reward: 1, fade: 0.5}, {reward: 1}, {reward: 5}}
	advantages([]trajectory{{steps: one}, {steps: other}}, &Config{Envs: 2, Group: 2, Gamma: 1, Lambda: 1})
	if got := candidateAdvantages(append(one, other...)...); !near(got, 2.6, 2.6, -1.4, -1.4, -2.4) {
		t.Errorf("the advantages are %v", got)
	}
}

func TestAnEpisodeThatIsLeftOverIsJudgedWithTheGroupBefore(t *testing.T) {
	steps := []step{{reward: 1}, {reward: 2}, {reward: 6}}
	advantages([]trajectory{{steps: steps[:1]}, {steps: steps[1:2]}, {steps: steps[2:]}}, &Config{Envs: 3, Group: 2})
	if got := candidateAdvantages(steps...); !near(got, -2, -1, 3) {
		t.Errorf("the advantages are %v", got)
	}
}

func TestTheLongestEpisodeOfAGroupKeepsItsLastAdvantage(t *testing.T) {
	// The first step's mean leaves (−1, 1). The 6 has none to be compared with, and the mean of all three is 2.
	short, long := []step{{reward: 1}}, []step{{reward: 3}, {reward: 6}}
	advantages([]trajectory{{steps: short}, {steps: long}}, &Config{Envs: 2, Group: 2})
	if got := candidateAdvantages(short[0], long[0], long[1]); !near(got, -3, -1, 4) {
		t.Errorf("the advantages are %v", got)
	}
}

func TestNormalizedAdvantagesAreInStandardDeviations(t *testing.T) {
	steps := []step{{reward: 1}, {reward: 9}} // the mean is 5, and the deviation 4
	advantages([]trajectory{{steps: steps}}, &Config{Group: 1, NormalizeAdvantages: true})
	if got := candidateAdvantages(steps...); !near(got, -4/4.001, 4/4.001) {
		t.Errorf("the advantages are %v", got)
	}
}

func candidateAdvantages(steps ...step) (all []float32) {
	for _, s := range steps {
		all = append(all, s.decisions[candidateActor].advantage)
	}
	return all
}
