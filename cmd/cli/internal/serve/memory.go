package serve

import (
	"context"
	"io"
	"net/http"
	"slices"
	"sync/atomic"

	"connectrpc.com/connect"
)

// budget bounds the memory of all the requests in progress, from their first byte until their replies are written.
// Each takes its share before it allocates, and is refused if there is none.
type budget struct {
	limit, maxRequest int64 // in bytes
	taken             atomic.Int64
}

const (
	// The budget is this many of the largest requests, and never below leastBudget.
	budgetRequests, leastBudget = 32, 256 << 20
	// allowance is what a request may take outside the budget, so that small ones are answered during a flood.
	allowance = 64 << 10
	// copies is how often a message's bytes are held at once, in buffers that double as they grow.
	copies = 3
	// mostUnpacking is the greatest ratio that gzip can reach.
	mostUnpacking = 1032
)

func newBudget(maxRequestMiB int) *budget {
	maxRequest := int64(maxRequestMiB) << 20
	return &budget{limit: max(budgetRequests*maxRequest, leastBudget), maxRequest: maxRequest}
}

// share is one request's part of the budget.
type share struct {
	*budget
	bytes int64
}

type shareKey struct{}

// shareOf returns the share of a request that came through [budget.meter].
func shareOf(ctx context.Context) *share { return ctx.Value(shareKey{}).(*share) }

// take adds to the share. what begins the error's sentence.
func (s *share) take(bytes int64, what string) error {
	if s.bytes+bytes > s.limit {
		return failure(connect.CodeResourceExhausted,
			"%s would take %d MiB of memory, and all requests together have %d, which a larger --max-request-size raises",
			what, (s.bytes+bytes)>>20+1, s.limit>>20)
	}
	more := max(s.bytes+bytes, allowance) - max(s.bytes, allowance)
	if s.taken.Add(more) > s.limit && more > 0 {
		s.taken.Add(-more)
		return busy("the agent's other requests take all of its memory")
	}
	s.bytes += bytes
	return nil
}

func (s *share) give(bytes int64) {
	s.taken.Add(max(s.bytes-bytes, allowance) - max(s.bytes, allowance))
	s.bytes -= bytes
}

// meter gives each request a share, which grows as its body arrives.
func (b *budget) meter(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s := &share{budget: b}
		defer func() { s.give(s.bytes) }()
		packed := slices.ContainsFunc([]string{"Content-Encoding", "Connect-Content-Encoding", "Grpc-Encoding"},
			func(name string) bool { return r.Header.Get(name) != "" && r.Header.Get(name) != "identity" })
		r = r.WithContext(context.WithValue(r.Context(), shareKey{}, s))
		r.Body = &meteredBody{ReadCloser: r.Body, share: s, packed: packed}
		next.ServeHTTP(w, r)
	})
}

type meteredBody struct {
	io.ReadCloser
	share   *share
	packed  bool
	read    int64
	refusal error
}

func (m *meteredBody) Read(p []byte) (int, error) {
	if m.refusal != nil {
		return 0, m.refusal
	}
	n, err := m.ReadCloser.Read(p)
	before := m.held()
	m.read += int64(n)
	m.refusal = m.share.take(m.held()-before, "the request")
	if m.refusal != nil {
		return 0, m.refusal
	}
	return n, err
}

// held is the most memory that the bytes so far can take. Connect drops what passes its limit on a message, but looks
// for a second message.
func (m *meteredBody) held() int64 {
	bytes := min(m.read, 2*m.share.maxRequest)
	if m.packed {
		bytes += min(mostUnpacking*m.read, m.share.maxRequest)
	}
	return copies * bytes
}
