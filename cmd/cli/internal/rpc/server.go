// Package rpc is how ppotrain's servers listen and its clients connect: on loopback, or else with a token.
package rpc

import (
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"crypto/tls"
	"errors"
	"flag"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"strings"
	"time"

	"connectrpc.com/connect"

	"github.com/ppotrain/ppotrain/internal/fault"
)

// DefaultAddress is where an agent listens unless it is told otherwise.
const DefaultAddress = "127.0.0.1:7171"

// The health checks need no token, since a probe cannot always send one.
const (
	HealthPath     = "/healthz"
	GRPCHealthPath = "/grpc.health.v1.Health/Check"
)

// TokenVariable is the environment variable that holds the token, unless a flag gives it.
const TokenVariable = "PPOTRAIN_TOKEN"

// Token is a flag for the shared secret.
type Token string

// Flags declares --token.
func (t *Token) Flags(flags *flag.FlagSet) {
	flags.StringVar((*string)(t), "token", string(*t), "the shared `SECRET`; other users can see a command line, so prefer $"+TokenVariable)
}

// Secret returns the flag's value, or else the variable's.
func (t Token) Secret() string { return strings.TrimSpace(cmp.Or(string(t), os.Getenv(TokenVariable))) }

// Access says where a server listens, and who may call it.
type Access struct {
	Address          string
	Token            Token
	Certificate, Key string
}

// Flags declares a flag for each field but Token.
func (a *Access) Flags(flags *flag.FlagSet) {
	flags.StringVar(&a.Address, "listen", a.Address,
		"`ADDRESS` to listen on; port 0 takes a free one, and any host but loopback needs a token")
	flags.StringVar(&a.Certificate, "tls-cert", a.Certificate, "PEM `FILE` of a certificate, to serve TLS")
	flags.StringVar(&a.Key, "tls-key", a.Key, "PEM `FILE` of the certificate's key")
}

func isLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || (err == nil && ip.IsLoopback())
}

// Server is one that is listening.
type Server struct {
	// URL has the port that was taken.
	URL string
	// Exposed says that other machines can reach it without TLS.
	Exposed bool
	// Failed gets the error if it stops by itself.
	Failed <-chan error

	server *http.Server
}

// Serve speaks HTTP/1.1 and HTTP/2, with or without TLS. A request must arrive within the time limit.
func (a Access) Serve(handler http.Handler, limit time.Duration) (*Server, error) {
	host, _, err := net.SplitHostPort(a.Address)
	if err != nil {
		return nil, fault.Inputf("--listen %q: expected a host and a port, as in %s", a.Address, DefaultAddress)
	}
	if !isLoopback(host) && a.Token.Secret() == "" {
		return nil, fault.Inputf("--listen %s can be reached from other machines, so it needs a token: set $%s or give --token",
			a.Address, TokenVariable)
	}
	server := &http.Server{
		Handler: guard(handler, a.Token.Secret()), Protocols: new(http.Protocols), MaxHeaderBytes: 64 << 10,
		ReadHeaderTimeout: min(limit, 10*time.Second), ReadTimeout: limit, IdleTimeout: 2 * time.Minute,
		HTTP2: &http.HTTP2Config{WriteByteTimeout: limit}, WriteTimeout: 3 * limit,
	}
	server.Protocols.SetHTTP1(true)
	server.Protocols.SetHTTP2(true)
	server.Protocols.SetUnencryptedHTTP2(true)
	scheme := "http"
	serve := server.Serve
	if a.Certificate != "" || a.Key != "" {
		pair, err := tls.LoadX509KeyPair(a.Certificate, a.Key)
		if err != nil {
			return nil, fault.Inputf("--tls-cert %q with --tls-key %q: %w", a.Certificate, a.Key, err)
		}
		server.TLSConfig = &tls.Config{Certificates: []tls.Certificate{pair}, MinVersion: tls.VersionTLS12}
		scheme = "https"
		serve = func(l net.Listener) error { return server.ServeTLS(l, "", "") }
	}
	listener, err := net.Listen("tcp", a.Address)
	if err != nil {
		return nil, fmt.Errorf("--listen: %w", err)
	}
	failed := make(chan error, 1)
	go func() {
		if err := serve(listener); !errors.Is(err, http.ErrServerClosed) {
			failed <- err
		}
	}()
	return &Server{
		URL: scheme + "://" + listener.Addr().String(), Exposed: !isLoopback(host) && scheme == "http", Failed: failed,
		server: server,
	}, nil
}

// Close waits for the requests in progress until ctx is done.
func (s *Server) Close(ctx context.Context) error {
	if s.server.Shutdown(ctx) == nil {
		return nil
	}
	return s.server.Close()
}

// guard requires the token. Where there is none it requires a loopback name, or a web page could reach the server
// through a name of its own that it points at this machine.
func guard(next http.Handler, token string) http.Handler {
	want := sha256.Sum256([]byte(token))
	refusals := connect.NewErrorWriter()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		got := sha256.Sum256([]byte(strings.TrimSpace(secret)))
		var refusal error
		switch {
		case r.URL.Path == HealthPath, r.URL.Path == GRPCHealthPath:
		case token != "" && (!strings.EqualFold(scheme, "Bearer") || subtle.ConstantTimeCompare(got[:], want[:]) != 1):
			refusal = connect.NewError(connect.CodeUnauthenticated,
				errors.New(`the token is missing or wrong; send the header "Authorization: Bearer TOKEN"`))
		case token == "" && !isLoopback((&url.URL{Host: r.Host}).Hostname()):
			refusal = connect.NewError(connect.CodePermissionDenied, errors.New("without a token, the server answers only to localhost"))
		}
		if refusal != nil {
			_ = refusals.Write(w, r, refusal) // the client has gone
			return
		}
		next.ServeHTTP(w, r)
	})
}
