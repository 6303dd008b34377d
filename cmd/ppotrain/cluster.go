package main

import (
	"flag"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/cluster"
	"github.com/ppotrain/ppotrain/internal/setting"
)

func clusterCommand() *cli.Command {
	return &cli.Command{
		Name: "cluster", Usage: "profile GPU training jobs, and simulate schedulers on a cluster",
		Description: "Example:\n  ppotrain cluster profile --app synthetic-medium\n  ppotrain cluster simulate --policy tiresias,optimus",
		Action:      unknownCommand, OnUsageError: usageError,
		Subcommands: []*cli.Command{profileCommand(), simulateCommand()},
	}
}

// some returns the group of those of a group's settings that have the given names.
func some(group setting.Binder, names ...string) flagsFunc {
	return func(flags *flag.FlagSet) {
		setting.Bind(group).VisitAll(func(f *flag.Flag) {
			if slices.Contains(names, f.Name) {
				flags.Var(f.Value, f.Name, f.Usage)
			}
		})
	}
}

// noteSynthetic makes sure that nobody takes figures from the synthetic traces for measurements.
func noteSynthetic(settings envs.Settings) {
	if s, ok := settings.(*cluster.Settings); ok && s.Traces == "" {
		notef("using synthetic traces, which come from a formula; give --traces for measured ones")
	}
}
