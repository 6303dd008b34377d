// Package ragged holds many short lists, such as each task's neighbours, in one array.
package ragged

import "github.com/ppotrain/ppotrain/envs"

type item interface{ int32 | float64 | envs.Edge }

// Lists never change once they are made.
type Lists[T item] struct {
	starts []int32
	items  []T
}

// Of returns one list.
func (l *Lists[T]) Of(index int32) []T { return l.items[l.starts[index]:l.starts[index+1]] }

// Group builds count lists from the items that each adds, in that order. It calls each twice.
func Group[T item](count int, each func(add func(list int32, item T))) Lists[T] {
	starts := make([]int32, count+2)
	each(func(list int32, _ T) { starts[list+2]++ })
	for i := 2; i < len(starts); i++ {
		starts[i] += starts[i-1]
	}
	items := make([]T, starts[count+1])
	each(func(list int32, item T) {
		items[starts[list+1]] = item
		starts[list+1]++
	})
	return Lists[T]{starts: starts[:count+1], items: items}
}
