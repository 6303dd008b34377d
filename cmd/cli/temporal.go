package cli

import (
	"flag"

	"github.com/urfave/cli/v2"

	"github.com/ppotrain/ppotrain/cmd/cli/internal/distributed"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/internal/setting"
)

// temporalFlags is a heading in the help.
const temporalFlags = "Temporal"

// temporalOptions are the flags of a command that can hand its work to workers.
type temporalOptions struct {
	distributed.Connection
	heartbeat string
}

func (o *temporalOptions) Flags(flags *flag.FlagSet) {
	o.Connection.Flags(flags)
	flags.StringVar(&o.heartbeat, "heartbeat", "1m", "`TIME` for which a worker may be silent before another takes its work")
}

func declareTemporal() []cli.Flag { return declare(temporalFlags, new(temporalOptions)) }

// temporalClient returns nil if the work is to be done in this process.
func temporalClient(c *cli.Context) (*distributed.Client, error) {
	var o temporalOptions
	if err := apply(c, &o); err != nil {
		return nil, err
	}
	if !c.IsSet("temporal") {
		if name := firstGiven(c, declareTemporal()); name != "" {
			return nil, fault.Inputf("--%s needs --temporal", name)
		}
		return nil, nil
	}
	seconds, err := setting.ParseSeconds(o.heartbeat)
	if err != nil || seconds < 1 || seconds > 86_400 {
		return nil, fault.Inputf("--heartbeat is %q; it must be a time from 1s to 24h", o.heartbeat)
	}
	return &distributed.Client{Connection: o.Connection, Heartbeat: setting.Seconds(seconds).Duration(), Noted: noteLine}, nil
}
