package replay

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/ppotrain/ppotrain/gen"
)

const (
	megabyte = 1e6
	// maxQueues bounds the time that it takes to find the next task.
	maxQueues = 2000
	// stepsForATask is about how many looks at a machine take as long as starting and finishing a task.
	stepsForATask = 50
)

// Simulator plays one workflow many times, on any fleets. It serves one goroutine.
type Simulator struct {
	*graph
	fleet   Fleet
	pools   []*pool
	queues  []*queue
	queueOf []*queue // by shape
	latent  bool     // even a transfer of nothing may take time
	play
}

// play is the state of a run.
type play struct {
	Outcome
	engine  Engine
	factors []float64
	chance  *rand.Rand

	now, storeFree     float64
	nextBoot, nextLoss float64
	left, losses       int
	waiting            []int32 // the parents that each task still waits for
	turn               []int   // each task's place in the order of becoming ready
	turns              int
	machineOf          []*machine // by task
	begun              []bool     // by task: its machine is up
	running            running
}

// NewSimulator checks a workflow, which must not change afterwards.
func NewSimulator(w *gen.Workflow) (*Simulator, error) {
	if err := w.Check(); err != nil {
		return nil, err
	}
	return newGraph(w).newSimulator(), nil
}

// Another returns a simulator of the same workflow, for another goroutine. It has no fleet yet.
func (s *Simulator) Another() *Simulator { return s.newSimulator() }

func (g *graph) newSimulator() *Simulator {
	tasks := len(g.w.Tasks)
	s := &Simulator{graph: g}
	s.Tasks = make([]Slot, tasks)
	s.waiting = make([]int32, tasks)
	s.turn = make([]int, tasks)
	s.machineOf = make([]*machine, tasks)
	s.begun = make([]bool, tasks)
	return s
}

// Groups returns the names of the workflow's groups, in the order of their first tasks.
func (s *Simulator) Groups() []string { return s.groups }

// Use makes a fleet that of the next runs. It fails if a task fits none of its group's pools.
func (s *Simulator) Use(f Fleet) error {
	s.fleet = f
	s.latent = len(s.links) > 0
	s.pools = resized(s.pools, len(f.Pools))
	for i, p := range s.pools {
		p.Pool = f.Pools[i]
		p.index = i
		p.queues = p.queues[:0]
		s.latent = s.latent || p.Machine.Latency > 0
	}
	s.queues = s.queues[:0]
	s.queueOf = s.queueOf[:0]
	queues := map[string]*queue{}
	var usable []*pool
	var key []byte
	for _, shape := range s.shapes {
		task := s.w.Tasks[shape.largest]
		usable = usable[:0]
		key = binary.LittleEndian.AppendUint64(key[:0], math.Float64bits(task.CoresHeld()))
		fits := false
		for _, i := range f.Routes[shape.group] {
			p := s.pools[i]
			if p.Cap > 0 && p.Machine.Fits(gen.Task{Cores: task.Cores}) && s.seconds(shape.largest, &p.Pool) >= 0 {
				usable = append(usable, p)
				key = binary.AppendUvarint(key, uint64(i))
				fits = fits || p.Machine.Fits(task)
			}
		}
		if !fits {
			return fmt.Errorf("task %.80q fits none of the machines to which its group is routed", task.ID)
		}
		q := queues[string(key)]
		if q == nil {
			if len(queues) == maxQueues {
				return fmt.Errorf("the tasks pass the limit of %d kinds, by their cores and the devices that they "+
					"may use", maxQueues)
			}
			q = s.addQueue(task.CoresHeld(), usable)
			queues[string(key)] = q
		}
		s.queueOf = append(s.queueOf, q)
	}
	return nil
}

func (s *Simulator) addQueue(cores float64, pools []*pool) *queue {
	s.queues = resized(s.queues, len(s.queues)+1)
	q := s.queues[len(s.queues)-1]
	q.cores = cores
	q.pools = append(q.pools[:0], pools...)
	for _, p := range pools {
		p.queues = append(p.queues, q)
	}
	return q
}

// resized returns a list of some length, which keeps the items that it once had, and so their memory.
func resized[T pool | queue](list []*T, length int) []*T {
	list = list[:min(length, cap(list))]
	for len(list) < length {
		list = append(list, nil)
	}
	for i := length - 1; i >= 0 && list[i] == nil; i-- {
		list[i] = new(T)
	}
	return list
}

// Play runs the workflow on the fleet. Unless factors is nil, it multiplies each task's runtime. Unless chance is nil,
// it draws the interruptions; without it there are none.
func (s *Simulator) Play(e Engine, factors []float64, chance *rand.Rand) *Outcome {
	s.engine = e
	s.factors = factors
	s.chance = chance
	s.reset()
	mostLosses := 10_000 + 100*len(s.Tasks)
	for s.left > 0 {
		next := s.running.next()
		switch {
		case s.losses > mostLosses:
			s.Time = math.Inf(1)
			s.left = 0
		case s.nextLoss <= s.now && s.nextLoss < next:
			s.interrupt()
		case next <= s.now:
			s.happen(s.running.pop())
		case s.nextBoot <= s.now:
			s.booted()
		default:
			if found := s.earliest(); found.pool != nil {
				s.dispatch(found)
			} else {
				s.now = min(next, s.nextLoss, s.nextBoot)
			}
		}
	}
	for m := range s.rented {
		s.release(m, s.Time)
	}
	return &s.Outcome
}

func (s *Simulator) reset() {
	s.Outcome = Outcome{Tasks: s.Tasks, Leases: s.Leases[:0], Steps: stepsForATask*len(s.Tasks) + len(s.w.Dependencies)}
	s.now = 0
	s.storeFree = 0
	s.nextBoot = math.Inf(1)
	s.nextLoss = math.Inf(1)
	s.left = len(s.Tasks)
	s.losses = 0
	s.turns = 0
	s.running = s.running[:0]
	for _, p := range s.pools {
		p.reset()
		for s.fleet.Renting == Throughout && p.canRent() {
			s.rent(p, 0)
		}
	}
	for _, q := range s.queues {
		q.reset()
	}
	for task, parents := range s.parents {
		s.waiting[task] = int32(len(parents))
		if len(parents) == 0 {
			s.enqueue(int32(task))
		}
	}
}

func (s *Simulator) enqueue(task int32) {
	s.turn[task] = s.turns
	s.turns++
	s.queueOf[s.shapeOf[task]].push(task, s.w.Tasks[task].Memory)
}

func (s *Simulator) requestOf(task int32) request {
	return request{s.queueOf[s.shapeOf[task]].cores, s.w.Tasks[task].Memory}
}

// dispatch gives a task its machine, where it keeps its room even if that is still booting.
func (s *Simulator) dispatch(found match) {
	task := found.queue.tasks[found.position]
	found.queue.remove(found.position)
	m := found.machine
	if m == nil {
		m = s.rent(found.pool, s.now)
	}
	m.hold(s.requestOf(task))
	s.machineOf[task] = m
	s.Tasks[task] = Slot{Device: m.lease, Start: max(s.now, m.up)}
	s.begun[task] = false
	if m.up > s.now {
		s.running.push(event{m.up, task})
	} else {
		s.begin(task)
	}
	s.now += s.engine.Dispatch
}

func (s *Simulator) happen(e event) {
	if s.begun[e.task] {
		s.finish(e.task)
	} else {
		s.begin(e.task)
	}
}

func (s *Simulator) begin(task int32) {
	slot := &s.Tasks[task]
	fetched := slot.Start
	if s.engine.Bandwidth == 0 {
		fetched += s.fetchTime(task)
	} else if s.input[task] > 0 {
		s.storeFree = max(s.storeFree, slot.Start) + s.input[task]/(s.engine.Bandwidth*megabyte)
		fetched = s.storeFree
	}
	seconds := s.seconds(int(task), &s.machineOf[task].pool.Pool)
	if s.factors != nil {
		seconds *= s.factors[task]
	}
	slot.Finish = fetched + s.engine.Overhead + seconds
	s.begun[task] = true
	s.running.push(event{slot.Finish, task})
}

func (s *Simulator) finish(task int32) {
	m := s.machineOf[task]
	s.Time = s.Tasks[task].Finish
	s.left--
	s.account(task, s.Time)
	s.Leases[m.lease].Tasks++
	m.giveBack(s.requestOf(task))
	if s.fleet.Renting == PerTask {
		s.release(m, s.Time)
	} else if s.fleet.Renting == Autoscale && m.load == 0 {
		m.until = s.Time + s.fleet.Idle
	}
	for _, q := range m.pool.queues {
		q.offer(m)
	}
	for _, child := range s.children[task] {
		s.waiting[child]--
		if s.waiting[child] == 0 {
			s.enqueue(child)
		}
	}
}

// account adds to a lease what a task has held until a time.
func (s *Simulator) account(task int32, now float64) {
	m := s.machineOf[task]
	seconds := max(now-s.Tasks[task].Start, 0)
	if cores := m.pool.Machine.Cores; cores > 0 {
		seconds *= s.requestOf(task).cores / cores
	}
	s.Leases[m.lease].Busy += seconds
}

// fetchTime is how long a task waits for its parents' data, which all travel at once.
func (s *Simulator) fetchTime(task int32) (seconds float64) {
	if s.input[task] == 0 && !s.latent {
		return 0
	}
	to := s.machineOf[task]
	for _, d := range s.parents[task] {
		if link, listed := s.link(s.machineOf[d.Parent], to); listed || s.Tasks[d.Parent].Device != to.lease {
			seconds = max(seconds, link.Latency+d.Bytes/(link.Bandwidth*megabyte))
		}
	}
	s.Steps += 2 * len(s.parents[task])
	return seconds
}

func (s *Simulator) link(from, to *machine) (_ gen.Link, listed bool) {
	if len(s.links) > 0 {
		if link, listed := s.links[[2]int32{from.pool.Devices[from.place], to.pool.Devices[to.place]}]; listed {
			return link, true
		}
	}
	sender, receiver := &from.pool.Machine, &to.pool.Machine
	return gen.Link{Bandwidth: min(sender.Bandwidth, receiver.Bandwidth), Latency: receiver.Latency}, false
}
