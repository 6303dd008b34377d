// Package distributed hands a sweep's weights, or a grid's repeats, to workers through Temporal.
//
// Temporal decides who works on what, and when an attempt is lost. The plan and the results stay in the run's folder,
// which every worker must see at the same path; package fence keeps attempts there apart.
package distributed

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"
	"go.temporal.io/sdk/log"

	"github.com/ppotrain/ppotrain/internal/fault"
)

// FromEnvironment is the address that stands for the one in Temporal's own settings.
const FromEnvironment = "env"

const (
	defaultQueue = "ppotrain"
	dialLimit    = 15 * time.Second
)

// Connection says where Temporal is. TLS, the API key and whatever is empty here come from Temporal's environment
// variables and configuration file.
type Connection struct{ Address, Namespace, Queue string }

// Flags declares the connection's flags.
func (c *Connection) Flags(flags *flag.FlagSet) {
	flags.StringVar(&c.Address, "temporal", c.Address,
		"`HOST:PORT` of a Temporal server, or env for that of TEMPORAL_ADDRESS or Temporal's configuration file")
	flags.StringVar(&c.Namespace, "namespace", c.Namespace, "Temporal's `NAMESPACE` (default: TEMPORAL_NAMESPACE, or default)")
	flags.StringVar(&c.Queue, "task-queue", c.Queue,
		"`NAME` of the queue that the client and its workers share (default: "+defaultQueue+")")
}

func (c Connection) queue() string { return cmp.Or(c.Queue, defaultQueue) }

func (c Connection) options() (client.Options, error) {
	options, err := envconfig.LoadDefaultClientOptions()
	if err != nil {
		return options, fault.Inputf("Temporal's settings, in the TEMPORAL_ variables or its configuration file: %w", err)
	}
	if c.Address != FromEnvironment {
		options.HostPort = c.Address
	}
	if options.HostPort == "" {
		return options, fault.Input(errors.New("no Temporal server is named; give --temporal HOST:PORT, or set TEMPORAL_ADDRESS"))
	}
	options.Namespace = cmp.Or(c.Namespace, options.Namespace, client.DefaultNamespace)
	return options, nil
}

func dial(ctx context.Context, options client.Options, handler slog.Handler) (client.Client, error) {
	options.Logger = log.NewStructuredLogger(slog.New(handler))
	limited, cancel := context.WithTimeout(ctx, dialLimit)
	defer cancel()
	connected, err := client.DialContext(limited, options)
	if err != nil {
		return nil, cmp.Or(ctx.Err(), fmt.Errorf("cannot reach Temporal at %s: %w", options.HostPort, err))
	}
	return connected, nil
}
