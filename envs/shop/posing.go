package shop

import (
	"errors"
	"fmt"
	"slices"

	"github.com/ppotrain/ppotrain/envs/shop/internal/episode"
	"github.com/ppotrain/ppotrain/envs/shop/internal/floor"
	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/internal/setting"
)

// Rules say what a shop is judged by, and what is known when it is scheduled.
type Rules struct {
	// Objectives names one to four, with commas between them. If it is empty, they are those that a shop has data for.
	Objectives string
	// Online says that a job is unknown until its release.
	Online bool
	// Noise, which needs Online, is the most by which a real duration differs from its planned one, as a share of that.
	Noise float64
	// ReplanMoves is the length of the search that the method replan makes at each arrival.
	ReplanMoves int
}

// DefaultRules returns those of generated shops.
func DefaultRules() Rules { return Rules{Objectives: "tardiness,energy", ReplanMoves: 20_000} }

func (r Rules) validate() error {
	const mostMoves = 1_000_000_000
	if r.Noise != 0 && !r.Online {
		return errors.New("--noise needs --online, since a shop that is known in advance has no surprises")
	}
	return errors.Join(setting.Within("noise", r.Noise, 0, 1), setting.Within("replan-moves", r.ReplanMoves, 0, mostMoves))
}

func (r Rules) checkSize(data *gen.Shop) error {
	if !r.Online && data.Operations() > gen.MaxTasks {
		return fmt.Errorf("the shop passes the limit of %d operations that are planned at once; give --online", gen.MaxTasks)
	}
	return nil
}

// NewInstance poses a shop.
func (r Rules) NewInstance(data *gen.Shop) (*Instance, error) {
	if err := errors.Join(r.validate(), data.Check(), r.checkSize(data)); err != nil {
		return nil, err
	}
	in := r.newInstance(data)
	if r.Objectives == "" {
		return in.judgedBy(defaultObjectives(in.shop, r.Online))
	}
	chosen, err := parseObjectives(r.Objectives)
	if err != nil {
		return nil, err
	}
	return in.judgedBy(chosen)
}

// NewMoment poses the question of what a shop is to start at a time. Its jobs hold the operations that have not begun.
// One whose release is later is at work until then, as is a machine that is available later. A solution's timeline has
// the operations whose machines begin at once, with their set-ups; it is empty if all had better wait.
func (r Rules) NewMoment(data *gen.Shop, now float64) (*Instance, error) {
	r.Online = true
	r.Noise = 0
	chosen, err := parseObjectives(r.Objectives)
	if err := errors.Join(err, r.validate(), data.Check()); err != nil {
		return nil, err
	}
	in := r.newInstance(data)
	// It is no fault if no job that is present has a due time.
	needed := slices.DeleteFunc(slices.Clone(chosen), func(o floor.Objective) bool { return o == floor.Tardiness })
	if err := checkData(in.shop, needed); err != nil {
		return nil, err
	}
	in.online.now = &now
	return in.judged(chosen), nil
}

// newInstance takes a shop that has passed its check, and gives it no objectives yet.
func (r Rules) newInstance(data *gen.Shop) *Instance {
	in := &Instance{data: data, shop: floor.New(data), rules: r}
	if r.Online {
		in.online = newArrivals(data, in.shop, r)
	} else {
		in.profile = episode.NewProfile(in.shop)
	}
	return in
}
