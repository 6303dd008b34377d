package cli

import (
	"github.com/urfave/cli/v2"
)

func clusterCommand() *cli.Command {
	return &cli.Command{
		Name: "cluster", Usage: "profile GPU training jobs, and simulate schedulers on a cluster",
		Description: "Example:\n  ppotrain cluster profile --app synthetic-medium\n  ppotrain cluster simulate --policy tiresias,optimus",
		Action:      unknownCommand, OnUsageError: usageError,
		Subcommands: []*cli.Command{profileCommand(), simulateCommand()},
	}
}
