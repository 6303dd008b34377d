package cli

import (
	"flag"
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/ppotrain/ppotrain/fleet"
	"github.com/ppotrain/ppotrain/gen/importer"
	"github.com/ppotrain/ppotrain/internal/setting"
)

// listFlags choose the part of a price list that may be rented.
type listFlags struct{ *fleet.Rules }

func (l listFlags) Flags(flags *flag.FlagSet) {
	flags.StringVar(&l.Region, "region", l.Region, "`NAME` of the price list's region or zone")
	flags.Var(setting.Names(&l.Families), "families", "`LIST` of the price list's families to rent from, as in n2,c2d or 'm6*'")
}

// fleetFlags are the rules that only an engine's run has.
type fleetFlags struct{ *fleet.Rules }

func (f fleetFlags) Flags(flags *flag.FlagSet) {
	flags.Var(&f.Executor, "executor", "`NAME` of what runs the tasks: local, slurm, awsbatch, google-batch or k8s")
	flags.Var(&f.Renting, "renting",
		"`WAY` of paying for machines: throughout, autoscale or per-task (default: the executor's, or autoscale)")
	flags.Var((*setting.Seconds)(&f.Idle), "idle", "`TIME` for which an autoscaler keeps a machine that has no task")
	flags.Var(setting.Value(&f.MaxCores), "max-cores", "quota of `N` cores for all the machines together; 0 is none")
	flags.BoolVar(&f.Spot, "spot", f.Spot, "rent spot machines, at a price list's SpotPrice")
	flags.Var(setting.Value(&f.Interruptions), "interruptions", "`RATE` at which a spot machine is taken away, per hour")
	flags.Var(&f.Requests, "requests", "`KIND` of requests: declared, or observed for what tasks used, with a margin")
	flags.Var(setting.Value(&f.Scale), "scale", "repeat the work that belongs to a sample `N` times")
}

// declareFleet returns the flags of both groups.
func declareFleet() []cli.Flag {
	rules := fleet.DefaultRules()
	return declare("Renting, and the engine's run", listFlags{&rules}, fleetFlags{&rules})
}

// applyFleet changes those of some rules whose flags were given.
func applyFleet(c *cli.Context, rules *fleet.Rules) error {
	if err := apply(c, listFlags{rules}, fleetFlags{rules}); err != nil {
		return err
	}
	if c.IsSet("interruptions") && !rules.Spot {
		return fmt.Errorf("--interruptions %g applies only with --spot", rules.Interruptions)
	}
	return rules.Check()
}

// givenFleetFlag returns the name of one of the [fleetFlags] that was given, or nothing.
func givenFleetFlag(c *cli.Context) string {
	return firstGiven(c, declare("", fleetFlags{new(fleet.Rules)}))
}

func selectionOf(rules fleet.Rules) importer.Selection {
	return importer.Selection{
		Region: rules.Region, Families: rules.Families, Spot: rules.Spot, Kubernetes: rules.Executor == fleet.Kubernetes,
	}
}

// resizing reads requests as the executor will. It lets a run be read whose declared ones fit no machine, if they are
// not to be used.
func resizing(options importer.Options, rules fleet.Rules) importer.Options {
	options.Mebibytes = rules.Executor.CountsMebibytes()
	if rules.Requests == fleet.Observed {
		options.Resize = fleet.Shrink
	}
	return options
}
