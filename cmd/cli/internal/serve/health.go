package serve

import (
	"context"
	"fmt"
	"net/http"

	"connectrpc.com/connect"
	health "google.golang.org/grpc/health/grpc_health_v1"

	"github.com/ppotrain/ppotrain/cmd/cli/internal/rpc"
	"github.com/ppotrain/ppotrain/cmd/cli/internal/wire"
)

// handleHealth answers the probes of HTTP and of gRPC. They pass no limit on requests, as an agent that is busy is well.
func (a *Agent) handleHealth(mux *http.ServeMux) {
	const maxProbe = 1 << 10
	mux.Handle(rpc.GRPCHealthPath, connect.NewUnaryHandlerSimple(rpc.GRPCHealthPath, a.checkHealth, rpc.HandlerOptions(maxProbe)))
	mux.HandleFunc("GET "+rpc.HealthPath, func(w http.ResponseWriter, _ *http.Request) {
		if a.draining.Load() {
			http.Error(w, "draining", http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ok")
	})
}

func (a *Agent) checkHealth(_ context.Context, r *health.HealthCheckRequest) (*health.HealthCheckResponse, error) {
	service := r.GetService()
	switch {
	case service != "" && service != wire.AgentName:
		return nil, failure(connect.CodeNotFound, "there is no service %.80q; ask for %s, or for none", service, wire.AgentName)
	case a.draining.Load():
		return &health.HealthCheckResponse{Status: health.HealthCheckResponse_NOT_SERVING}, nil
	}
	return &health.HealthCheckResponse{Status: health.HealthCheckResponse_SERVING}, nil
}
