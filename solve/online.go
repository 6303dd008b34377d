package solve

import (
	"errors"

	"github.com/ppotrain/ppotrain/envs"
)

// errHindsight is the error for work that is possible only where the future is known.
var errHindsight = errors.New("under --online nothing may be tried twice, so neither search nor --samples, --moves or " +
	"--search-seconds applies; the method replan searches the known work, and a search without --online shows what is left to gain")

// onlineEpisodes is the default number of weights on an online front.
const onlineEpisodes = 21

// fitted returns the settings that an instance allows. Online, those are greedy episodes and nothing else.
func (s Settings) fitted(instance envs.Instance) (Settings, error) {
	if !envs.Describe(instance).Online() {
		return s, nil
	}
	if s.Samples > 0 || s.Moves > 0 || s.Search.Seconds > 0 {
		return s, errHindsight
	}
	s.Samples = 0
	s.Moves = 0
	if s.Episodes == Auto {
		s.Episodes = onlineEpisodes
	}
	return s, nil
}
