package serve

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/gnn"
	"github.com/ppotrain/ppotrain/internal/parallel"
	"github.com/ppotrain/ppotrain/models"
	"github.com/ppotrain/ppotrain/ppo"
)

// batcher runs the network for the requests that are waiting. Without batching, each worker takes one at a time.
type batcher struct {
	queue   chan *job
	stopped <-chan struct{}
	size    int
	wait    time.Duration
	// expected is how many episodes have been active of late. A batch never waits for more than its share of those.
	expected atomic.Int64
	metrics  *metrics
}

// maxBatchFloats ends a batch early, so that its memory is that of a few large requests at most.
const maxBatchFloats = 1 << 18

func startBatcher(ctx context.Context, a *Agent) *batcher {
	b := &batcher{queue: make(chan *job), stopped: ctx.Done(), size: 1, metrics: a.metrics}
	workers := parallel.Workers(a.config.Threads)
	if a.config.Batch {
		b.size = a.config.BatchSize
		b.wait = a.config.BatchWait.Duration()
		go func() {
			const lately = 20 * time.Millisecond
			for ; ctx.Err() == nil; time.Sleep(lately) {
				b.expected.Store(int64(a.episodes.count(lately) / workers))
			}
		}()
	}
	for range workers {
		go b.work()
	}
	return b
}

func (b *batcher) do(j *job) error {
	j.done = make(chan struct{})
	select {
	case b.queue <- j:
		<-j.done
		return j.err
	case <-b.stopped:
		return busy("the agent is shutting down")
	}
}

func (b *batcher) work() {
	var batch []*job
	for {
		select {
		case j := <-b.queue:
			batch = b.gather(append(batch[:0], j))
		case <-b.stopped:
			return
		}
		b.metrics.batches.Observe(float64(len(batch)))
		for rest := batch; len(rest) > 0; {
			same := 0 // how many share the first one's policy, and have been moved to the front
			for i, j := range rest {
				if j.episode.policy == rest[0].episode.policy {
					rest[same], rest[i] = j, rest[same]
					same++
				}
			}
			rest[0].episode.policy.answer(rest[:same])
			rest = rest[same:]
		}
		for _, j := range batch {
			close(j.done)
		}
		clear(batch)
	}
}

func (b *batcher) gather(batch []*job) []*job {
	var deadline <-chan time.Time
	for floats := batch[0].floats(); len(batch) < b.size && floats < maxBatchFloats; floats += batch[len(batch)-1].floats() {
		select {
		case j := <-b.queue:
			batch = append(batch, j)
			continue
		default:
		}
		if b.wait == 0 || len(batch) >= int(b.expected.Load()) {
			break
		}
		if deadline == nil {
			deadline = time.After(b.wait)
		}
		select {
		case j := <-b.queue:
			batch = append(batch, j)
		case <-deadline:
			return batch
		}
	}
	return batch
}

func (j *job) floats() int {
	floats := len(j.candidates.Features) + len(j.options)
	if j.graph != nil {
		floats += j.graph.Nodes * j.episode.policy.Config.Hidden
	}
	return floats
}

// answer encodes the new graphs, chooses the candidates and then the options, each in one pass.
func (p *policy) answer(jobs []*job) {
	scorer, found := p.scorers.Get().(*models.Scorer)
	if !found {
		scorer = p.NewScorer()
	}
	defer p.scorers.Put(scorer)
	p.embed(scorer, slices.DeleteFunc(slices.Clone(jobs), func(j *job) bool { return j.graph == nil }))

	choose(scorer, models.CandidateActor, jobs, func(j *job) gnn.Rows {
		return gnn.Rows{Owners: j.candidates.Nodes, Features: j.candidates.Features}
	}, func(j *job, index int) {
		j.candidate = index
		j.node = j.candidates.Nodes[index]
		if len(j.offered) > 0 {
			j.options = j.offered[index].GetFeatures()
		}
	})
	choose(scorer, models.OptionActor, jobs, func(j *job) gnn.Rows {
		return gnn.Rows{Owners: slices.Repeat([]int32{j.node}, len(j.options)/p.Shape.Option), Features: j.options}
	}, func(j *job, index int) { j.option = index })
}

func (p *policy) embed(scorer *models.Scorer, jobs []*job) {
	if len(jobs) == 0 {
		return
	}
	graphs := make([]envs.Graph, len(jobs))
	for i, j := range jobs {
		graphs[i] = p.AtGoal(*j.graph, j.episode.weight, new([]float32))
	}
	for i, embedding := range scorer.Embed(graphs) {
		jobs[i].episode.embedding = embedding
	}
}

// choose lets an actor pick a row for each job that has any.
func choose(scorer *models.Scorer, actor models.Head, jobs []*job, rowsOf func(*job) gnn.Rows, chosen func(*job, int)) {
	queries := make([]models.Query, len(jobs))
	for i, j := range jobs {
		queries[i] = models.Query{Embedding: j.episode.embedding, Rows: rowsOf(j)}
	}
	scores := scorer.ScoreAll(actor, queries)
	for i, j := range jobs {
		count := queries[i].Rows.Len()
		if count == 0 {
			continue
		}
		if index, err := ppo.Choose(scores[:count], j.episode.sampler); err != nil {
			j.err = invalid("%w, so the episode is dropped; features should be of the order of one", err)
		} else {
			chosen(j, index)
		}
		scores = scores[count:]
	}
}
