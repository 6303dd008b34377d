package plot

import (
	"gonum.org/v1/plot/plotter"

	"github.com/ppotrain/ppotrain/logs"
)

// byJob puts each run of consecutive tasks that depend on one another, which is a job, on a line of its own.
// That suits a graph whose jobs fill a rectangle: there are several, and they have the same number of tasks, above one.
func byJob(rows []logs.Placement, edges []logs.Edge) (places map[int]plotter.XY, suits bool) {
	follows := map[int]bool{}
	for _, e := range edges {
		follows[e.To] = follows[e.To] || e.From+1 == e.To
	}
	places = map[int]plotter.XY{}
	at := plotter.XY{Y: -1}
	longest := 0
	for i, p := range rows {
		at.X++
		if i == 0 || !follows[p.Task] {
			at = plotter.XY{Y: at.Y + 1}
		}
		places[p.Task] = at
		longest = max(longest, int(at.X)+1)
	}
	jobs := int(at.Y) + 1
	return places, jobs > 1 && longest > 1 && jobs*longest == len(rows)
}

// byDepth puts each task one column to the right of its deepest parent.
func byDepth(rows []logs.Placement, edges []logs.Edge) map[int]plotter.XY {
	children := map[int][]int{}
	waiting := map[int]int{}
	for _, e := range edges {
		children[e.From] = append(children[e.From], e.To)
		waiting[e.To]++
	}
	var ready []int
	for _, p := range rows {
		if waiting[p.Task] == 0 {
			ready = append(ready, p.Task)
		}
	}
	places := map[int]plotter.XY{}
	for depth := 0.0; len(ready) > 0; depth++ {
		var next []int
		for i, task := range ready {
			places[task] = plotter.XY{X: depth, Y: float64(i)}
			for _, child := range children[task] {
				waiting[child]--
				if waiting[child] == 0 {
					next = append(next, child)
				}
			}
		}
		ready = next
	}
	return places
}
