package floor

// Objective is one of the things that a schedule is judged by. Lower is better.
type Objective int

// The objectives.
const (
	Makespan    Objective = iota // the last finish
	Tardiness                    // the sum over jobs of weight times the finish beyond the due time
	FlowTime                     // the mean over jobs of the finish less the release
	Cost                         // the sum of the chosen modes' costs
	Energy                       // power while working or setting up, and idle power for the rest of the makespan
	Workload                     // the sum of the chosen durations
	MaxWorkload                  // the largest such sum on one machine
	Objectives                   // their number
)

var objectiveNames = [Objectives]string{"makespan", "tardiness", "flow_time", "cost", "energy", "workload", "max_workload"}

func (o Objective) String() string { return objectiveNames[o] }

// Totals has an amount of each objective.
type Totals [Objectives]float64

// Dot returns the sum of the totals, each times its price.
func (t *Totals) Dot(prices *Totals) (sum float64) {
	for i := range t {
		sum += t[i] * prices[i]
	}
	return sum
}

// Prices is a weighted sum of the objectives, in the terms that a scheduler decides. The sum is, up to a constant,
//
//	Makespan × makespan + MaxWorkload × max_workload + Σ jobs Finish + Σ operations (Mode + Busy × set-up time)
type Prices struct {
	// Of is the price of a unit of each objective.
	Of Totals
	// Makespan is the price of a unit of makespan, with the energy that idle machines draw in it.
	Makespan float64
	// Flow is the price of one job's finishing a unit later, even if it is on time.
	Flow float64
	// Busy is, for each machine, the price of a unit of time spent working or setting up, and not idle.
	Busy []float64
}

// Price returns the prices that follow from those of the objectives.
func (s *Shop) Price(of Totals) *Prices {
	p := &Prices{Of: of, Makespan: of[Makespan], Flow: of[FlowTime] / float64(len(s.Jobs))}
	for _, m := range s.Machines {
		p.Makespan += of[Energy] * m.IdlePower
		p.Busy = append(p.Busy, of[Energy]*(m.Power-m.IdlePower))
	}
	return p
}

// Mode returns what choosing a mode adds to the sum, whenever it runs.
func (p *Prices) Mode(m *Mode) float64 {
	return p.Of[Cost]*m.Cost + (p.Of[Workload]+p.Busy[m.Machine])*m.Duration
}

// Finish returns what a job adds to the sum by finishing at a time.
func (p *Prices) Finish(job *Job, time float64) float64 {
	return p.Flow*(time-job.Release) + p.Of[Tardiness]*job.Weight*max(time-job.Due, 0)
}
