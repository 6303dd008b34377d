package workflow

import (
	"errors"
	"flag"
	"io"
	"math/rand/v2"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/internal/dataset"
	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/internal/setting"
)

// Name is the environment's name in the registry.
const Name = "workflow"

// The flags of the [Rules].
const (
	BillingFlag  = "billing"
	CostFlag     = "cost"
	OverheadFlag = "overhead"
)

func init() {
	envs.Register(Name, func() envs.Settings { return DefaultSettings() }, BillingFlag, CostFlag, OverheadFlag, "objectives")
}

// Settings configure the problem.
type Settings struct {
	// Generator draws the workflows and platforms of training and validation.
	Generator gen.WorkflowGenerator
	// These are the [Rules] of every instance, whether it is generated or read from a dataset.
	Billing  Billing
	Cost     Cost
	Criteria Criteria
	Overhead float64
	// Features says what the policy sees.
	Features Features
}

// Rules returns those that the settings hold.
func (s *Settings) Rules() Rules {
	return Rules{Billing: s.Billing, Cost: s.Cost, Criteria: s.Criteria, Overhead: s.Overhead}
}

// DefaultSettings returns varied workflows on varied platforms, billed by the lease.
func DefaultSettings() *Settings { return &Settings{Generator: gen.DefaultWorkflowGenerator()} }

// Flags implements [envs.Settings].
func (s *Settings) Flags(flags *flag.FlagSet) {
	s.Generator.Flags(flags)
	flags.Var(&s.Billing, BillingFlag, "`KIND` of billing: lease, from a device's first start to its last finish, or busy")
	flags.Var(&s.Cost, CostFlag, "`KIND` of cost: money, or energy in watt-hours")
	flags.Var(&s.Criteria, "objectives", "`LIST` of one to three of time, cost and energy")
	flags.Var((*setting.Seconds)(&s.Overhead), OverheadFlag, "`TIME` that is added to every task")
	flags.Var(&s.Features, "features",
		"`KIND` of features: standard; myopic, which leaves out the look-ahead; full, which adds packing, "+
			"leases and deadlines; or shop, for job shops alone")
}

// Training implements [envs.Tuned]. A makespan shows only at the end, so rewards are not discounted, and instances
// differ so much that episodes are judged against others on the same one. Advantages are scaled so that the small
// differences near the cheapest schedule count too. Neighbours are averaged, as a task can have thousands of parents.
func (*Settings) Training() map[string]string {
	return map[string]string{
		"envs": "128", "group": "8", "gamma": "1", "lambda": "1", "normalize-advantages": "true",
		"value-coef": "0.03", "neighbour-pooling": "average",
	}
}

// Problem implements [envs.Settings]. The problem also implements [envs.Datasets].
func (s *Settings) Problem() (envs.Problem, error) {
	if err := errors.Join(s.Generator.Validate(), s.Rules().validate()); err != nil {
		return nil, err
	}
	return &problem{*s}, nil
}

type problem struct{ settings Settings }

func (p *problem) Shape() envs.Shape { return p.settings.Features.shape() }

func (p *problem) Generate(rng *rand.Rand) (envs.Instance, error) {
	w := p.settings.Generator.Generate(rng)
	if slices.Contains(p.settings.Rules().Objectives(), energyObjective) {
		gen.DrawPower(rng, w)
	}
	return p.newInstance(w)
}

func (p *problem) newInstance(w *gen.Workflow) (*Instance, error) {
	in, err := p.settings.Rules().newInstance(w)
	if err != nil {
		return nil, err
	}
	return in.showing(p.settings.Features)
}

func (p *problem) ReadDataset(path string) ([]envs.Instance, error) {
	return dataset.Read(path, gen.ReadWorkflows, p.newInstance)
}

func (*problem) WriteDataset(w io.Writer, count int, instance func(int) (envs.Instance, error)) error {
	return gen.WriteWorkflows(w, count, dataset.Entries(instance, func(in *Instance) *gen.Workflow { return in.data }))
}

func summarize(path string) ([]envs.Fact, error) {
	all, err := gen.ReadWorkflows(path)
	if err != nil {
		return nil, err
	}
	var tables int
	var tasks, edges, devices, work, bytes, speed, price dataset.Spread
	for _, w := range all {
		if w.Durations != nil {
			tables++
		}
		tasks.Add(float64(len(w.Tasks)))
		edges.Add(float64(len(w.Dependencies)))
		devices.Add(float64(len(w.Devices)))
		for _, t := range w.Tasks {
			work.Add(t.Work)
		}
		for _, d := range w.Dependencies {
			bytes.Add(d.Bytes)
		}
		for _, d := range w.Devices {
			speed.Add(d.Speed)
			price.Add(d.Price)
		}
	}
	return []envs.Fact{
		dataset.Count("instances", "instances", len(all)), dataset.Count("tables", "with a table", tables),
		tasks.Fact("tasks"), edges.Fact("edges"), devices.Fact("devices"), work.Fact("work"), bytes.Fact("bytes"),
		speed.Fact("speed"), price.Fact("price per hour"),
	}, nil
}
