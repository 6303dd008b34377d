package rpc

import (
	"crypto/tls"
	"crypto/x509"
	"flag"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/ppotrain/ppotrain/internal/fault"
)

// Dialer holds what a client needs besides an address.
type Dialer struct {
	Token     Token
	Authority string // a PEM file
}

// Flags declares a flag for each field.
func (d *Dialer) Flags(flags *flag.FlagSet) {
	d.Token.Flags(flags)
	flags.StringVar(&d.Authority, "tls-ca", d.Authority,
		"PEM `FILE` of the authority that signed the server's certificate (default: the system's)")
}

// Client is an HTTP client for one server.
type Client struct {
	URL    string
	token  string
	client http.Client
}

// Dial takes host:port, or a URL with http or https. It connects only when it is used, and never through a proxy.
func (d Dialer) Dial(address string) (*Client, error) {
	transport := &http.Transport{
		DialContext: (&net.Dialer{Timeout: 10 * time.Second}).DialContext, DisableCompression: true, MaxIdleConnsPerHost: 4,
	}
	scheme := "http://"
	if d.Authority != "" {
		pem, err := os.ReadFile(d.Authority)
		pool := x509.NewCertPool()
		if err == nil && !pool.AppendCertsFromPEM(pem) {
			err = fmt.Errorf("%s holds no PEM certificate", d.Authority)
		}
		if err != nil {
			return nil, fault.Inputf("--tls-ca: %w", err)
		}
		scheme = "https://"
		transport.TLSClientConfig = &tls.Config{RootCAs: pool, MinVersion: tls.VersionTLS12}
	}
	address = strings.TrimSpace(address)
	if !strings.Contains(address, "://") {
		address = scheme + address
	}
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" || (parsed.Scheme != "http" && parsed.Scheme != "https") {
		return nil, fault.Inputf("%q is no address such as %s or https://host:7171", address, DefaultAddress)
	}
	refuse := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Client{
		URL: strings.TrimSuffix(address, "/"), token: d.Token.Secret(),
		client: http.Client{Transport: transport, CheckRedirect: refuse},
	}, nil
}

// Do sends a request with the token.
func (c *Client) Do(r *http.Request) (*http.Response, error) {
	if c.token != "" {
		r.Header.Set("Authorization", "Bearer "+c.token)
	}
	return c.client.Do(r)
}
