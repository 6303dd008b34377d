package shop_test

import (
	"context"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/shop"
	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/models"
	"github.com/ppotrain/ppotrain/search"
)

func drawStream(tb testing.TB, jobs int, load float64, rng *rand.Rand) *gen.Shop {
	tb.Helper()
	generator := gen.DefaultShopGenerator()
	generator.StreamJobs = jobs
	generator.Loads = []float64{load}
	data, err := generator.Stream(rng)
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

func pose(tb testing.TB, rules shop.Rules, data *gen.Shop) *shop.Instance {
	tb.Helper()
	rules.Online = true
	instance, err := rules.NewInstance(data)
	if err != nil {
		tb.Fatal(err)
	}
	return instance
}

func onlinePolicy(tb testing.TB) search.Player {
	tb.Helper()
	checkpoint, err := models.Builtin("online")
	if err != nil {
		tb.Fatal(err)
	}
	return search.Network(checkpoint.Model, 0)
}

// runs returns, for the policy and each rule, its operations in the order in which it gave them out.
func runs(t *testing.T, instance *shop.Instance, goal envs.Goal) map[string][]envs.Assignment {
	t.Helper()
	d := instance.Describe()
	players := map[string]search.Player{"ppo": onlinePolicy(t)}
	for _, rule := range d.Rules {
		players[rule.Name] = rule.Play
	}
	all := map[string][]envs.Assignment{}
	for name, play := range players {
		solution, err := play(t.Context(), envs.Game{Instance: instance, Goal: goal})
		if err != nil {
			t.Fatal(name, err)
		}
		tasks, err := d.Timeline(t.Context(), solution)
		if err != nil {
			t.Fatal(name, err)
		}
		for _, index := range solution.Order {
			if index >= 0 {
				all[name] = append(all[name], tasks[index])
			}
		}
	}
	return all
}

// until returns the decisions up to the last one whose set-up is known to have begun before a time.
func until(decisions []envs.Assignment, time float64) []envs.Assignment {
	for len(decisions) > 0 && decisions[len(decisions)-1].Start-decisions[len(decisions)-1].Setup >= time {
		decisions = decisions[:len(decisions)-1]
	}
	return decisions
}

func TestLaterJobsChangeNoEarlierDecision(t *testing.T) {
	objectives := []string{"tardiness,energy", "flow_time,cost", "makespan,max_workload"}
	compared := 0
	for seed := range 9 {
		rng := rand.New(rand.NewPCG(uint64(seed), 1))
		whole := drawStream(t, 24, 0.6+0.6*rng.Float64(), rng)
		cut := whole.Jobs[10+rng.IntN(10)].Release
		rng.Shuffle(len(whole.Jobs), func(i, j int) { whole.Jobs[i], whole.Jobs[j] = whole.Jobs[j], whole.Jobs[i] })
		early := *whole
		early.Jobs = slices.DeleteFunc(slices.Clone(whole.Jobs), func(job gen.ShopJob) bool { return job.Release >= cut })

		rules := shop.Rules{Objectives: objectives[seed%3], Noise: 0.3 * float64(seed%2), ReplanMoves: 300}
		goal := envs.TimeWeight(rng.Float64())
		without := runs(t, pose(t, rules, &early), goal)
		for name, decisions := range runs(t, pose(t, rules, whole), goal) {
			want, got := until(decisions, cut), until(without[name], cut)
			compared += len(want)
			if !slices.Equal(got, want) {
				t.Errorf("seed %d, %s: before %g the decisions are\n%v\nand with the later jobs\n%v", seed, name, cut, got, want)
			}
		}
	}
	if compared < 2000 {
		t.Errorf("only %d decisions were compared", compared)
	}
}

func TestNoOnlineSetupBeginsBeforeItsJobIsKnown(t *testing.T) {
	const rounding = 1e-9
	data := drawStream(t, 30, 0.7, rand.New(rand.NewPCG(2, 2)))
	releases := map[string]float64{}
	for _, job := range data.Jobs {
		for step := range job.Operations {
			releases[job.OperationID(step)] = job.Release
		}
	}
	rules := shop.Rules{Objectives: "tardiness,energy", ReplanMoves: 300}
	for name, tasks := range runs(t, pose(t, rules, data), envs.TimeWeight(0.8)) {
		if len(tasks) != len(releases) {
			t.Errorf("%s ran %d of %d operations", name, len(tasks), len(releases))
		}
		for _, task := range tasks {
			if task.Start-task.Setup < releases[task.ID]-rounding {
				t.Errorf("%s: %+v is set up before its release at %g", name, task, releases[task.ID])
			}
		}
	}
}

func TestAHistoryIsCutIntoEarlierAndLaterEpisodes(t *testing.T) {
	problem, err := settingsOf(t, map[string]string{"online": "true", "stream-jobs": "20"}).Problem()
	if err != nil {
		t.Fatal(err)
	}
	cut, rules := envs.AboutOf(problem).Cut, shop.DefaultRules()
	rng := rand.New(rand.NewPCG(3, 3))
	short := pose(t, rules, drawStream(t, 20, 0.9, rng))
	if earlier, _ := cut(short, false); earlier != nil {
		t.Errorf("one episode was cut into %d", len(earlier))
	}
	if earlier, later := cut(short, true); len(earlier) != 1 || len(later) != 1 {
		t.Errorf("a lone episode gives %d to train on and %d to validate", len(earlier), len(later))
	}
	history := drawStream(t, 200, 0.9, rng)
	position := map[string]int{}
	for j, job := range history.Jobs {
		position[job.Name] = j
	}
	rng.Shuffle(len(history.Jobs), func(i, j int) { history.Jobs[i], history.Jobs[j] = history.Jobs[j], history.Jobs[i] })
	jobsOf := func(episodes []envs.Instance) (positions []int) {
		for _, episode := range episodes {
			jobs := episode.(*shop.Instance).Data().Jobs
			if len(jobs) != 20 || jobs[0].Release != 0 {
				t.Errorf("an episode has %d jobs, from %g", len(jobs), jobs[0].Release)
			}
			for _, job := range jobs {
				positions = append(positions, position[job.Name])
			}
		}
		slices.Sort(positions)
		return slices.Compact(positions)
	}
	earlier, later := cut(pose(t, rules, history), false)
	first, last := jobsOf(earlier), jobsOf(later)
	if len(first)+len(last) != len(history.Jobs) || len(last) != len(history.Jobs)/5 || slices.Max(first) > slices.Min(last) {
		t.Errorf("the earlier jobs are %v, and the later %v", first, last)
	}
}

func playOnce(b *testing.B, play search.Player, instance envs.Instance) (decisions int) {
	b.Helper()
	solution, err := play(context.Background(), envs.Game{Instance: instance, Goal: envs.TimeWeight(0.9)})
	if err != nil {
		b.Fatal(err)
	}
	return len(solution.Order)
}

// BenchmarkOnlineDecision has 200 jobs present at every decision.
func BenchmarkOnlineDecision(b *testing.B) {
	data := drawStream(b, 230, 0.9, rand.New(rand.NewPCG(1, 1)))
	data.Jobs = data.Jobs[:200]
	for j := range data.Jobs {
		data.Jobs[j].Release = 0
	}
	instance, err := shop.DefaultRules().NewMoment(data, 0)
	if err != nil {
		b.Fatal(err)
	}
	play, decisions := onlinePolicy(b), 0
	for b.Loop() {
		decisions += playOnce(b, play, instance)
	}
	b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(decisions), "µs/decision")
}

func BenchmarkOnlineGrowth(b *testing.B) {
	for _, jobs := range []int{10_000, 100_000} {
		b.Run(strconv.Itoa(jobs), func(b *testing.B) {
			instance := pose(b, shop.DefaultRules(), drawStream(b, jobs, 0.85, rand.New(rand.NewPCG(1, 1))))
			play := onlinePolicy(b)
			for b.Loop() {
				playOnce(b, play, instance)
			}
		})
	}
}
