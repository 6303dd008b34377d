package serve

import (
	"context"
	"net/http"
	"time"

	"connectrpc.com/connect"
	"connectrpc.com/grpcreflect"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	health "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/protobuf/proto"

	"github.com/ppotrain/ppotrain/cmd/cli/internal/rpc"
	"github.com/ppotrain/ppotrain/cmd/cli/internal/wire"
)

// Listen serves the agent until the server is closed.
func (a *Agent) Listen(access rpc.Access) (*rpc.Server, error) {
	options := rpc.HandlerOptions(a.config.MaxRequestMiB << 20)
	calls := http.NewServeMux()
	methods := connect.WithHandlerOptions(options, connect.WithInterceptors(connect.UnaryInterceptorFunc(a.intercept)))
	handle(calls, wire.AgentDescribeProcedure, a.Describe, methods)
	handle(calls, wire.AgentSolveProcedure, a.Solve, methods)
	handle(calls, wire.AgentBeginProcedure, a.Begin, methods)
	handle(calls, wire.AgentStepProcedure, a.Step, methods)
	handle(calls, wire.AgentChooseProcedure, a.Choose, methods)
	handle(calls, wire.AgentKeepAliveProcedure, a.KeepAlive, methods)
	handle(calls, wire.AgentEndProcedure, a.End, methods)
	reflector := grpcreflect.NewStaticReflector(wire.AgentName, health.Health_ServiceDesc.ServiceName)
	calls.Handle(grpcreflect.NewHandlerV1(reflector, options))
	calls.Handle(grpcreflect.NewHandlerV1Alpha(reflector, options))

	mux := http.NewServeMux()
	mux.Handle("/", limited(a.budget.meter(calls), a.config.MaxRequests))
	mux.Handle("GET /metrics", promhttp.HandlerFor(a.metrics.registry, promhttp.HandlerOpts{}))
	a.handleHealth(mux)
	return access.Serve(mux, a.config.Timeout.Duration())
}

// request is a pointer to a generated message.
type request[Message any] interface {
	*Message
	proto.Message
}

// handle serves a method as the generated handler would, but decodes a request only once it has the memory.
func handle[Message, Response any, Request request[Message]](mux *http.ServeMux, procedure string,
	method func(context.Context, Request) (*Response, error), options connect.HandlerOption) {
	call := func(ctx context.Context, encoded *rpc.Encoded) (*Response, error) {
		r := Request(new(Message))
		if err := shareOf(ctx).take(encoded.DecodedBytes(r.ProtoReflect().Descriptor()), "decoding the request"); err != nil {
			return nil, err
		}
		if err := encoded.Decode(r); err != nil {
			return nil, invalid("unmarshal message: %.1000s", err) // it may quote any amount of the request
		}
		return method(ctx, r)
	}
	mux.Handle(procedure, connect.NewUnaryHandlerSimple(procedure, call, options))
}

// limited refuses a request before it is read, when too many are in progress.
func limited(next http.Handler, most int) http.Handler {
	places := make(chan struct{}, most)
	refusals := connect.NewErrorWriter()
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
	if a.ticketQueue.isFinished() {
		time.Sleep(2 * stall) // for the observers that are between two requests to hear of it
	}
	for ctx.Err() == nil && a.episodes.count(quiet) > 0 {
		time.Sleep(10 * time.Millisecond)
	}
	return server.Close(ctx)
}
