package serve

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"connectrpc.com/connect"
	"connectrpc.com/grpcreflect"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/ppotrain/ppotrain/cmd/cli/internal/rpc"
	"github.com/ppotrain/ppotrain/cmd/cli/internal/wire"
)

// Listen serves the agent until the server is closed.
func (a *Agent) Listen(access rpc.Access) (*rpc.Server, error) {
	options := rpc.HandlerOptions(a.config.MaxRequestMiB << 20)
	mux, reflector := http.NewServeMux(), grpcreflect.NewStaticReflector(wire.AgentName)
	path, handler := wire.NewAgentHandler(a, options, connect.WithInterceptors(connect.UnaryInterceptorFunc(a.intercept)))
	mux.Handle(path, limited(handler, a.config.MaxRequests))
	mux.Handle(grpcreflect.NewHandlerV1(reflector, options))
	mux.Handle(grpcreflect.NewHandlerV1Alpha(reflector, options))
	mux.Handle("GET /metrics", promhttp.HandlerFor(a.metrics.registry, promhttp.HandlerOpts{}))
	mux.HandleFunc("GET "+rpc.HealthPath, func(w http.ResponseWriter, _ *http.Request) {
		if a.draining.Load() {
			http.Error(w, "draining", http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ok")
	})
	return access.Serve(mux, a.config.Timeout.Duration())
}

// limited refuses a request before it is read, when too many are in progress.
func limited(next http.Handler, most int) http.Handler {
	places, refusals := make(chan struct{}, most), connect.NewErrorWriter()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		select {
		case places <- struct{}{}:
			defer func() { <-places }()
			next.ServeHTTP(w, r)
		default:
			_ = refusals.Write(w, r, busy("the agent has as many requests as it takes")) // the client has gone
		}
	})
}

// quiet is how long an episode may be silent during a drain, before it is no longer waited for.
const quiet = 2 * time.Second

// Drain refuses new work, lets the open episodes and requests finish within the limit, and closes the server.
func (a *Agent) Drain(server *rpc.Server) error {
	ctx, cancel := context.WithTimeout(context.Background(), a.config.Drain.Duration())
	defer cancel()
	a.draining.Store(true)
	if a.desk.isFinished() {
		time.Sleep(2 * stall) // for the observers that are between two requests to hear of it
	}
	for ctx.Err() == nil && a.episodes.count(quiet) > 0 {
		time.Sleep(10 * time.Millisecond)
	}
	return server.Close(ctx)
}
