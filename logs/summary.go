package logs

import (
	"github.com/ppotrain/ppotrain/internal/atomicfile"
)

type summaryFile struct {
	Seconds float64               `json:"total_seconds"`
	Best    map[string]summarized `json:"best"`
	Front   *summarized           `json:"front,omitempty"` // the front policy's
}

type summarized struct {
	Validation
	Named map[string]float64 `json:"objectives"`
}

// WriteSummary records the run's total time and each weight's best validation, for scripts.
func (r *Run) WriteSummary() error {
	summarize := func(v Validation) summarized { return summarized{v, r.Objectives().Map(v.Objectives)} }
	summary := summaryFile{Seconds: r.Seconds(), Best: map[string]summarized{}}
	for _, p := range r.Front {
		summary.Best[p.Code] = summarize(p.Validation)
	}
	if r.FrontPolicy != nil {
		if best, found := r.FrontPolicy.Best(); found {
			summary.Front = new(summarize(best))
		}
	}
	return atomicfile.WriteJSON(r.Folder.log("summary.json"), summary)
}
