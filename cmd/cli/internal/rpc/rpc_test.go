package rpc

import (
	"crypto/x509"
	"encoding/pem"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

var empty = http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})

func TestAnyAddressButLoopbackNeedsAToken(t *testing.T) {
	t.Setenv(TokenVariable, " ")
	for _, address := range []string{":0", "0.0.0.0:0", "[::]:0"} {
		if _, err := (Access{Address: address}).Serve(empty, time.Second); err == nil || !strings.Contains(err.Error(), "needs a token") {
			t.Errorf("%s: %v", address, err)
		}
	}
}

func TestWithoutATokenOnlyLoopbackNamesAreAnswered(t *testing.T) {
	for host, want := range map[string]int{"localhost:1": 200, "127.0.0.1": 200, "[::1]:1": 200, "rebound.example:1": 403, "localhost.example": 403} {
		request, recorder := httptest.NewRequest(http.MethodPost, "/", nil), httptest.NewRecorder()
		request.Host, request.Header = host, http.Header{"Content-Type": {"application/json"}}
		guard(empty, "").ServeHTTP(recorder, request)
		if recorder.Code != want {
			t.Errorf("%s: got %d, want %d", host, recorder.Code, want)
		}
	}
}

func TestTLS(t *testing.T) {
	donor := httptest.NewTLSServer(empty) // its certificate is good for 127.0.0.1
	donor.Close()
	pair, dir := donor.TLS.Certificates[0], t.TempDir()
	access := Access{Address: "127.0.0.1:0", Token: "sesame", Certificate: filepath.Join(dir, "cert.pem"), Key: filepath.Join(dir, "key.pem")}
	key, err := x509.MarshalPKCS8PrivateKey(pair.PrivateKey)
	err = errors.Join(err, os.WriteFile(access.Key, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600),
		os.WriteFile(access.Certificate, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: pair.Certificate[0]}), 0o600))
	server, serveErr := access.Serve(empty, time.Minute)
	if err := errors.Join(err, serveErr); err != nil {
		t.Fatal(err)
	}
	for dialer, want := range map[Dialer]string{{"sesame", access.Certificate}: "200 OK", {"other", access.Certificate}: "401", {"sesame", ""}: "certificate"} {
		client, err := dialer.Dial(server.URL)
		if err != nil {
			t.Fatal(err)
		}
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, client.URL, nil)
		var got string
		if response, err := client.Do(request); err != nil {
			got = err.Error()
		} else {
			got = response.Status
			_ = response.Body.Close() // nothing was read
		}
		if !strings.Contains(got, want) {
			t.Errorf("%+v: got %s, want %s", dialer, got, want)
		}
	}
	if err := server.Close(t.Context()); err != nil {
		t.Error(err)
	}
}
