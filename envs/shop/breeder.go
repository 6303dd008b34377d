package shop

import (
	"math/rand/v2"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/shop/internal/floor"
	"github.com/ppotrain/ppotrain/envs/shop/internal/genetic"
)

// breeder implements [envs.Breeder].
type breeder struct {
	instance  *Instance
	operators *genetic.Operators
	table     *floor.Timetable
}

func (in *Instance) newBreeder() envs.Breeder {
	return &breeder{instance: in, operators: genetic.New(in.shop), table: in.shop.NewTimetable()}
}

func (b *breeder) Random(rng *rand.Rand) envs.Solution {
	return b.instance.solution(b.table, b.operators.Random(rng))
}

func (b *breeder) Child(mother, father envs.Solution, rng *rand.Rand) envs.Solution {
	return b.instance.solution(b.table, b.operators.Child(scheduleOf(mother), scheduleOf(father), rng))
}
