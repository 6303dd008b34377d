package raw

import (
	"cmp"
	"context"
	"crypto/sha256"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/owndata"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/internal/setting"
)

// ObjectivesFlag still matters once the instances are given.
const ObjectivesFlag = "objectives"

// Environment is what all the [Settings] of one problem share.
type Environment struct {
	Name     string
	HasGraph bool
	// Context ends a check.
	Context  context.Context
	problems sync.Map // by the settings' text, since a command asks for one several times
}

// Own is the part of the settings that is the source's.
type Own interface {
	Flags(flags *flag.FlagSet)
	Source() (*Source, error)
}

// Settings implement [envs.Settings].
type Settings struct {
	*Environment
	Own
	objectives string
	scales     storedScales
	data       string
}

// storedScales is a flag that tells what was measured, unless it was set.
type storedScales struct{ given, measured string }

func (s *storedScales) String() string { return cmp.Or(s.given, s.measured) }

func (s *storedScales) Set(text string) error {
	s.given = text
	if text == "" {
		return nil
	}
	_, err := parseScales(text)
	return err
}

// Flags implements [envs.Settings].
func (s *Settings) Flags(flags *flag.FlagSet) {
	s.Own.Flags(flags)
	flags.StringVar(&s.objectives, ObjectivesFlag, s.objectives, "`NAMES` of one to four of the problem's objectives (default: all)")
	flags.Var(&s.scales, envs.ViewFlag, "`SCALES` of the features and objectives, as a run stores them (default: measured)")
}

// Training implements [envs.Tuned]. The command in tools/problems says how these were chosen.
func (s *Settings) Training() map[string]string {
	defaults := map[string]string{
		"conditioned": "true", "encoder": "none", "updates": "1000", "envs": "64", "group": "8", "validate-every": "50",
		"validation-count": "16", "gamma": "1", "lambda": "1", "normalize-advantages": "true", "entropy-coef": "0.05",
		"lr": "0.005", "lr-decay-every": "250",
	}
	if s.HasGraph {
		defaults["encoder"] = "gin"
	}
	return defaults
}

// MeasureOn has the scales measured on the instances in some files, as [owndata.Read] takes them.
func (s *Settings) MeasureOn(paths string) { s.data = paths }

// Problem checks the source, and measures its scales unless some that suit the objectives are given.
func (s *Settings) Problem() (envs.Problem, error) {
	open, _ := s.problems.LoadOrStore(s.key(), sync.OnceValues(s.open))
	p, err := open.(func() (*problem, error))()
	if err != nil {
		return nil, err
	}
	s.objectives = p.objectives.String()
	s.scales.measured = p.own.text
	s.problems.LoadOrStore(s.key(), open) // now with the objectives spelt out
	return p, nil
}

// key is the same for settings that give the same problem.
func (s *Settings) key() string {
	return fmt.Sprintf("%q %q %q %q", setting.Text(s.Own), s.objectives, s.scales.given, s.data)
}

func (s *Settings) open() (p *problem, err error) {
	p = &problem{name: s.Name}
	p.source, err = s.Source()
	if err != nil {
		return nil, err
	}
	if err := p.choose(s.objectives); err != nil {
		return nil, fault.Input(err)
	}
	if err := p.check(s.Context); err != nil {
		return nil, fmt.Errorf("checking %s: %w", s.Name, err)
	}
	given, _ := parseScales(s.scales.given) // nil if there are none
	if given != nil && slices.Equal(given.Objectives, p.objectives.Names()) {
		p.own, err = p.viewOf(s.scales.given)
		return p, err
	}
	measured, err := s.measure(p)
	if err != nil {
		return nil, fmt.Errorf("measuring %s: %w", s.Name, err)
	}
	p.own, err = p.viewOf(measured.String())
	return p, err
}

func (s *Settings) measure(p *problem) (*scales, error) {
	if s.data == "" {
		return p.measure(s.Context, measuredInstances, func(index int) (Instance, error) { return p.source.Generate(probe(index)) })
	}
	files, err := owndata.Files(s.data, "")
	if err != nil {
		return nil, fault.Inputf("--data: %w", err)
	}
	byHash := map[string]Instance{} // so that neither the files' names nor their order matter
	for _, path := range files {
		instances, err := p.ReadDataset(path)
		if err != nil {
			return nil, fault.Inputf("--data: %w", err)
		}
		for _, in := range instances {
			own := in.(*instance).raw
			text, err := own.JSON()
			if err != nil {
				return nil, err
			}
			byHash[fmt.Sprintf("%x", sha256.Sum256(text))] = own
		}
	}
	hashes := slices.Sorted(maps.Keys(byHash))
	return p.measure(s.Context, len(hashes), func(index int) (Instance, error) { return byHash[hashes[index]], nil })
}

// probe returns the randomness of an instance that is generated to be checked or measured.
func probe(index int) *rand.Rand { return rand.New(rand.NewPCG(0, uint64(index))) }
