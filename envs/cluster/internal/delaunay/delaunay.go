// Package delaunay interpolates linearly between scattered points in three dimensions.
//
// It builds no triangulation. The Delaunay cell around a target is the solution of a linear program: of all the ways
// to mix points into the target, the one with the least mean squared distance. That holds on grids too, where many
// points share a sphere and incremental triangulations fail.
package delaunay

import "math"

const (
	corners   = 4 // of a cell
	tolerance = 1e-9
	// After greedyPivots, the first point that helps is taken and not the best, which cannot cycle.
	greedyPivots, maxPivots = 100, 100_000
	// placeholder stands for a corner until a point takes its place.
	placeholder = -1
)

// Point is a position.
type Point [corners - 1]float64

// Share is a point's part in a mix.
type Share struct {
	Index  int
	Weight float64
}

type vector [corners]float64

func (v vector) dot(w vector) float64 { return v[0]*w[0] + v[1]*w[1] + v[2]*w[2] + v[3]*w[3] }

// program is the state of the simplex method.
type program struct {
	columns []vector // each point's offset from the target, and 1
	basis   [corners]int
	inverse [corners]vector // of the basis's columns; its last column holds the weights
}

// Mix returns the points whose weighted sum is the target, or nil if it lies outside their convex hull.
func Mix(points []Point, target Point) (shares []Share) {
	p := program{columns: make([]vector, len(points))}
	for i, point := range points {
		p.columns[i] = vector{point[0] - target[0], point[1] - target[1], point[2] - target[2], 1}
	}
	for row := range corners {
		p.basis[row], p.inverse[row][row] = placeholder, 1
	}
	for pivots := 0; pivots < maxPivots; pivots++ {
		entering := p.entering(pivots < greedyPivots)
		if entering < 0 || !p.pivot(entering) {
			break
		}
	}
	for row, index := range p.basis {
		if weight := p.inverse[row][corners-1]; weight > tolerance {
			if index == placeholder {
				return nil
			}
			shares = append(shares, Share{index, weight})
		}
	}
	return shares
}

func (p *program) distance(index int) float64 { return p.columns[index].dot(p.columns[index]) - 1 }

// entering returns a point that displaces placeholders or, failing that, shortens the distance; or -1.
func (p *program) entering(greedy bool) int {
	var empty, far vector // the prices of the two goals
	for row, index := range p.basis {
		for k, v := range p.inverse[row] {
			if index == placeholder {
				empty[k] += v
			} else {
				far[k] += v * p.distance(index)
			}
		}
	}
	best, fills, saves := -1, 0.0, 0.0
	for i, column := range p.columns {
		fill := empty.dot(column)
		if math.Abs(fill) <= tolerance {
			fill = 0
		}
		save := far.dot(column) - p.distance(i)*(1+tolerance) - 1000*tolerance
		if fill > fills || (fill == fills && save > saves) {
			best, fills, saves = i, fill, save
			if !greedy {
				break
			}
		}
	}
	return best
}

// pivot brings a point into the basis.
func (p *program) pivot(entering int) bool {
	var direction vector
	leaving, least := -1, math.Inf(1)
	for row := range corners {
		direction[row] = p.inverse[row].dot(p.columns[entering])
		if direction[row] > tolerance {
			ratio := max(p.inverse[row][corners-1], 0) / direction[row]
			if ratio < least || (ratio == least && p.basis[row] < p.basis[leaving]) {
				leaving, least = row, ratio
			}
		}
	}
	if leaving < 0 {
		return false
	}
	for k := range corners {
		p.inverse[leaving][k] /= direction[leaving]
		for row := range corners {
			if row != leaving {
				p.inverse[row][k] -= direction[row] * p.inverse[leaving][k]
			}
		}
	}
	p.basis[leaving] = entering
	return true
}
