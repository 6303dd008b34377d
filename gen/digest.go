package gen

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash"

	"github.com/ppotrain/ppotrain/envs"
)

// digest hashes named lists of numbers. An empty one counts for nothing, so a new field leaves earlier hashes alone.
type digest struct{ hash.Hash }

func newDigest() digest { return digest{sha256.New()} }

func (d digest) add(name string, values []float64) {
	if len(values) > 0 {
		fmt.Fprintln(d, name, len(values))
		_ = binary.Write(d, binary.LittleEndian, values) // a hash takes everything
	}
}

func (d digest) String() string { return fmt.Sprintf("%x", d.Sum(nil)) }

// WorkflowIdentity hashes what a dataset would hold of a workflow.
func WorkflowIdentity(w *Workflow) envs.Identity {
	whole, tasks := newDigest(), newDigest()
	for _, part := range workflowParts {
		values := part.values(w)
		whole.add(part.key, values)
		if part.key == "work" || part.key == "edges" || w.IsShop() {
			tasks.add(part.key, values)
		}
	}
	id := envs.Identity{Whole: whole.String(), Tasks: tasks.String(), Content: contentOf(w)}
	id.Graph = id.Content
	if !w.IsShop() {
		id.Graph = taskGraphOf(w)
	}
	return id
}

// ShopIdentity hashes what a dataset would hold of a shop. A classic shop has the identity that it has as a workflow,
// so a run knows its training shops in either form.
func ShopIdentity(s *Shop) envs.Identity {
	// The same routes under other dates, costs or set-ups are too alike for a fair test, so Tasks leaves those out.
	identity := WorkflowIdentity(s.Workflow())
	if s.IsClassic() {
		return identity
	}
	d := newDigest()
	for _, part := range shopParts {
		d.add(part.key, part.values(s))
	}
	identity.Whole = d.String()
	identity.Content = shopContentOf(s)
	return identity
}

// PlacementIdentity hashes what a dataset would hold of a placement instance.
func PlacementIdentity(p Placement) envs.Identity {
	var edges []float64
	for _, e := range p.Edges {
		edges = append(edges, float64(e.From), float64(e.To))
	}
	d := newDigest()
	d.add("work", p.Work)
	d.add("edges", edges)
	d.add("feat", featuresOf(p))
	d.add(demandKey, demandsOf(p))
	d.add(capacityKey, capacitiesOf(p))
	d.add(jobKey, jobsOf(p))
	// Small generated graphs are often equal, and the devices are most of the problem, so all of it counts.
	content := placementContentOf(p)
	return envs.Identity{Whole: d.String(), Tasks: d.String(), Content: content, Graph: content}
}
