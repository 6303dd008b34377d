package distributed

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/internal/fence"
)

// Client starts workflows and follows them.
type Client struct {
	Connection
	// Heartbeat is how long a worker may be silent before another takes its work.
	Heartbeat time.Duration
	// Noted reports progress.
	Noted func(note string)
}

// session is a client's work on one folder.
type session struct {
	*Client
	server client.Client
	dir    string
	// address and namespace are the server's, whether they came from a flag or from Temporal's own settings.
	address, namespace string
}

func (c *Client) open(ctx context.Context, dir string) (*session, error) {
	options, err := c.options()
	if err != nil {
		return nil, err
	}
	server, err := dial(ctx, options, slog.DiscardHandler)
	return &session{c, server, dir, options.HostPort, options.Namespace}, err
}

// stopCommand terminates a workflow, since to cancel one takes a worker, and there may be none.
func (s *session) stopCommand(term fence.Term) string {
	return fmt.Sprintf("temporal workflow terminate --address %s --namespace %s --workflow-id %s",
		s.address, s.namespace, workflowID(term))
}

func (s *session) workerCommand() string {
	return fmt.Sprintf("ppotrain worker --temporal %s --namespace %s --task-queue %s", s.address, s.namespace, s.queue())
}

// A workflow is named after its term, so the folder alone says which one is its own.
func workflowID(term fence.Term) string { return "ppotrain-" + term.Name }

// running returns the folder's term if its workflow is still going.
func (s *session) running(ctx context.Context) (fence.Term, bool, error) {
	term, found := fence.Current(s.dir)
	if !found {
		return term, false, nil
	}
	described, err := s.server.DescribeWorkflow(ctx, workflowID(term), "")
	if errors.As(err, new(*serviceerror.NotFound)) {
		return term, false, nil
	} else if err != nil {
		return term, false, fmt.Errorf("cannot ask Temporal about %s: %w", workflowID(term), err)
	}
	return term, described.Status == enums.WORKFLOW_EXECUTION_STATUS_RUNNING, nil
}

// attach follows the workflow that an earlier command left running, if there is one.
func (s *session) attach(ctx context.Context) error {
	term, running, err := s.running(ctx)
	if !running {
		return err
	}
	s.Noted(fmt.Sprintf("attached to the running workflow %s; whatever else this command asks for begins when it ends", workflowID(term)))
	return s.follow(ctx, term)
}

func (s *session) start(ctx context.Context, p *plan, j job) error {
	if err := p.write(j.Term); err != nil {
		return err
	}
	j.Count = p.count()
	j.Heartbeat = s.Heartbeat
	_, err := s.server.ExecuteWorkflow(ctx, client.StartWorkflowOptions{
		ID: workflowID(j.Term), TaskQueue: s.queue(), StaticSummary: j.Term.Dir,
	}, workflowName, j)
	if err != nil {
		return fmt.Errorf("cannot start the workflow: %w", err)
	}
	s.Noted(fmt.Sprintf("started the workflow %s on the task queue %s", workflowID(j.Term), s.queue()))
	return nil
}

// follow reports a workflow's progress until it ends, and then ends its term. An interrupt leaves it running.
func (s *session) follow(ctx context.Context, term fence.Term) error {
	watch := s.newWatch(term)
	queue, err := s.server.DescribeTaskQueue(ctx, s.queue(), enums.TASK_QUEUE_TYPE_ACTIVITY)
	if err == nil && len(queue.GetPollers()) == 0 {
		s.Noted("waiting for a worker; start one with: " + s.workerCommand())
	}
	ended := make(chan error, 1)
	go func() { ended <- s.wait(ctx, term) }()
	for pause := time.Duration(0); ; {
		select {
		case <-time.After(pause):
			start := time.Now()
			watch.look()
			pause = max(time.Second/2, 20*time.Since(start)) // so that a large grid does not keep the file system busy
		case err := <-ended:
			watch.look()
			if ctx.Err() != nil {
				s.Noted("the workers carry on; run the same command to attach again, or stop them with: " + s.stopCommand(term))
				return ctx.Err()
			}
			if err != nil && !errors.As(err, new(*temporal.WorkflowExecutionError)) {
				return fmt.Errorf("cannot follow the workflow %s: %w", workflowID(term), err)
			}
			return errors.Join(explain(term, err), term.End())
		}
	}
}

// wait outlasts a server that is down.
func (s *session) wait(ctx context.Context, term fence.Term) error {
	for {
		err := s.server.GetWorkflow(ctx, workflowID(term), "").Get(ctx, nil)
		transient := errors.As(err, new(*serviceerror.Unavailable)) || errors.As(err, new(*serviceerror.Canceled)) ||
			errors.As(err, new(*serviceerror.ResourceExhausted)) ||
			errors.As(err, new(*serviceerror.DeadlineExceeded)) || errors.Is(err, context.DeadlineExceeded)
		if !transient || ctx.Err() != nil {
			return err
		}
		s.Noted(fmt.Sprintf("Temporal does not answer, and is asked again: %v", err))
		select {
		case <-ctx.Done():
		case <-time.After(2 * time.Second):
		}
	}
}

// explain strips Temporal's wrapping from a worker's error.
func explain(term fence.Term, err error) error {
	var own *temporal.ApplicationError
	switch {
	case err == nil:
		return nil
	case errors.As(err, &own) && own.Type() == badInput:
		return fault.Input(errors.New(own.Message()))
	case own != nil:
		return errors.New(own.Message())
	}
	return fmt.Errorf("the workflow %s did not finish: %w; what was saved is kept, so run the same command to continue",
		workflowID(term), errors.Unwrap(err))
}
