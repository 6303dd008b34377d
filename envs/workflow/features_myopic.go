package workflow

import (
	"slices"
	"strings"
	"sync"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/internal/feature"
)

// The actors' features that rest on the forecast or the load balance. The critics choose nothing, and keep theirs.
const (
	candidateLookAhead = "path_slack net_cost_gap second_device_regret device_load child_device_load child_wait " +
		"grandchild_device_load blocked_child_lateness blocked_child_wait"
	optionLookAhead = "path_slack regret_fine regret regret_coarse finish_gap_coarse lateness lateness_coarse " +
		"lateness_if_path_stays value_vs_price rival_loss device_slack device_slack_coarse forced_load shadow_cost"
)

// lookAhead holds the columns of those features.
var lookAhead struct {
	sync.Once
	candidate, option []int
}

// myopicEpisode blanks the look-ahead.
type myopicEpisode struct{ *episode }

func newMyopicEpisode(e *episode) myopicEpisode {
	lookAhead.Do(func() {
		names, _ := feature.Names(&problem{*DefaultSettings()}) // which cannot fail for the standard features
		for _, name := range strings.Fields(candidateLookAhead) {
			lookAhead.candidate = append(lookAhead.candidate, slices.Index(names.Candidate, name))
		}
		for _, name := range strings.Fields(optionLookAhead) {
			lookAhead.option = append(lookAhead.option, slices.Index(names.Option, name))
		}
	})
	return myopicEpisode{e}
}

func (e myopicEpisode) Candidates() envs.Candidates {
	c := e.episode.Candidates()
	blank(c.Features, len(c.Nodes), lookAhead.candidate)
	return c
}

func (e myopicEpisode) Options(candidate int) envs.Options {
	o := e.episode.Options(candidate)
	blank(o.Features, len(o.IDs), lookAhead.option)
	return o
}

func blank(features []float32, rows int, columns []int) {
	for row := range slices.Chunk(features, len(features)/rows) {
		for _, column := range columns {
			row[column] = 0
		}
	}
}
