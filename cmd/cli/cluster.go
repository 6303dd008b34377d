package cli

import (
	"github.com/urfave/cli/v2"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/cluster"
)

func clusterCommand() *cli.Command {
	return &cli.Command{
		Name: "cluster", Usage: "profile GPU training jobs, and simulate schedulers on a cluster",
		Description: "Example:\n  ppotrain cluster profile --app synthetic-medium\n  ppotrain cluster simulate --policy tiresias,optimus",
		Action:      unknownCommand, OnUsageError: usageError,
		Subcommands: []*cli.Command{profileCommand(), simulateCommand()},
	}
}

// noteSynthetic makes sure that nobody takes figures from the synthetic traces for measurements.
func noteSynthetic(settings envs.Settings) {
	if s, ok := settings.(*cluster.Settings); ok && s.Traces == "" {
		notef("using synthetic traces, which come from a formula; give --traces for measured ones")
	}
}
