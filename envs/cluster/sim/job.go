package sim

import (
	"math"

	"github.com/ppotrain/ppotrain/envs/cluster/traces"
)

// Request is a job as its user submits it.
type Request struct {
	Name        string
	Submitted   float64 // seconds from the start
	Application *traces.Application
	GPUs, Batch int
}

// Job is a request and how far it has come. Only the simulation changes it.
type Job struct {
	Request
	// Index is its place in the workload.
	Index    int
	Epoch    int
	Progress float64
	// Finished is when it ended, or zero until then.
	Finished float64
	// GPUSeconds includes the waits.
	GPUSeconds float64
	Starts     int

	// Held is the number of GPUs that it has now, and Pace its pace on them.
	Held int
	Pace traces.Pace
	// Wait is the seconds for which it will still make no progress.
	Wait float64

	turn      int // its place in the order of submission
	nodes     []int
	placement traces.Placement // its GPUs on each of nodes
	stint     int              // its latest entry in the timeline
}

// PaceAt returns the pace that a running job would have on its GPUs at another batch.
func (j *Job) PaceAt(batch int) (traces.Pace, error) { return j.Application.Pace(j.placement, batch) }

// run lets a job that holds GPUs work for one round, from now.
func (j *Job) run(now float64) {
	spent := min(j.Wait, Round)
	j.Wait -= spent
	for spent < Round && j.Finished == 0 {
		rate := j.Pace.Rate(j.Epoch)
		goal := j.Application.Progress(j.Epoch + 1)
		if reached := j.Progress + rate*(Round-spent); reached < goal {
			j.Progress = reached
			spent = Round
			break
		}
		spent = min(spent+math.RoundToEven((goal-j.Progress)/rate), Round)
		j.Epoch++
		j.Progress = goal
		if j.Epoch >= j.Pace.Epochs() {
			j.Finished = now + spent
		}
	}
	j.GPUSeconds += spent * float64(j.Held)
}
