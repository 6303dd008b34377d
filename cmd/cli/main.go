package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"

	"github.com/urfave/cli/v2"

	"github.com/ppotrain/ppotrain/envs"
	_ "github.com/ppotrain/ppotrain/envs/placement" // registers the environment
	_ "github.com/ppotrain/ppotrain/envs/shop"      // registers the environment
	_ "github.com/ppotrain/ppotrain/envs/workflow"  // registers the environment
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/internal/kernel"
)

// Exit statuses.
const (
	exitFailure     = 1
	exitBadInput    = 2
	exitInterrupted = 130
)

// Main runs the command in os.Args and exits: with 0, with 1 for a failure, 2 for bad input, or 130 after an
// interrupt. env is the registered environment that --env defaults to.
func Main(env string) {
	if _, err := envs.Defaults(env); err != nil {
		fmt.Fprintln(os.Stderr, "ppotrain:", err)
		os.Exit(exitFailure)
	}
	defaultEnv = env
	os.Exit(run(os.Args))
}

func run(args []string) int {
	ctx := untilOrphaned(untilSignal())
	app := newApp()
	err := app.RunContext(ctx, flagsFirst(app, args))
	switch {
	case err == nil:
		return 0
	case errors.Is(err, context.Canceled):
		fmt.Fprintln(os.Stderr, "ppotrain: interrupted")
		return exitInterrupted
	}
	fmt.Fprintln(os.Stderr, "ppotrain:", err)
	if unknownTopic := cli.ExitCoder(nil); fault.IsInput(err) || errors.As(err, &unknownTopic) {
		return exitBadInput
	}
	return exitFailure
}

func newApp() *cli.App {
	return &cli.App{
		Name:        "ppotrain",
		Usage:       "train scheduling policies with PPO, and sweep time against cost",
		Version:     version(),
		Description: "Example:\n  ppotrain place examples/video.yaml --plot\n  ppotrain pareto --jobs 20 --devices 10\n  ppotrain plot",
		Commands: []*cli.Command{
			placeCommand(), replayCommand(),
			paretoCommand(), trainCommand(), evalCommand(), compareCommand(), plotCommand(), statusCommand(),
			inspectCommand(),
			genCommand(), clusterCommand(), tuneCommand(), serveCommand(), observeCommand(), gridCommand(), workerCommand(),
			gymCommand(), benchCommand(), completionCommand(),
		},
		Action:                    unknownCommand,
		OnUsageError:              usageError,
		ExitErrHandler:            func(*cli.Context, error) {}, // run chooses the status
		EnableBashCompletion:      true,
		DisableSliceFlagSeparator: true,
	}
}

func unknownCommand(c *cli.Context) error {
	if !c.Args().Present() {
		return cli.ShowSubcommandHelp(c)
	}
	return fault.Inputf("unknown command %q; see %s --help", c.Args().First(), c.Command.HelpName)
}

func usageError(c *cli.Context, err error, _ bool) error {
	return fault.Inputf("%w; see %s --help", err, c.Command.HelpName)
}

func version() string {
	release := "(devel)"
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		release = info.Main.Version
	}
	return release + ", " + kernel.Path() + " kernels"
}
