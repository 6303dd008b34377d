package envs

// MaxObjectives is how many objectives a problem may have.
const MaxObjectives = 4

// Objectives holds a number for each objective of an [ObjectiveList]: usually the totals that a solution is judged by,
// of which lower is better. Time and Cost are the first two, whatever they are called. The unused ones are zero.
type Objectives struct {
	Time   float64 `json:"time"`
	Cost   float64 `json:"cost"`
	Third  float64 `json:"third,omitempty"`
	Fourth float64 `json:"fourth,omitempty"`
}

// ObjectivesOf returns at most [MaxObjectives] numbers as Objectives.
func ObjectivesOf(values ...float64) (o Objectives) {
	for i, v := range values {
		o.Set(i, v)
	}
	return o
}

// Array returns the numbers in order.
func (o Objectives) Array() [MaxObjectives]float64 {
	return [MaxObjectives]float64{o.Time, o.Cost, o.Third, o.Fourth}
}

// At returns the number of the objective with an index.
func (o Objectives) At(index int) float64 { return o.Array()[index] }

// Set changes the number of the objective with an index.
func (o *Objectives) Set(index int, value float64) { *o.Field(index) = value }

// Field returns where the number of the objective with an index is stored.
func (o *Objectives) Field(index int) *float64 {
	return [MaxObjectives]*float64{&o.Time, &o.Cost, &o.Third, &o.Fourth}[index]
}

// Plus returns the sum of o and other.
func (o Objectives) Plus(other Objectives) Objectives {
	return Objectives{o.Time + other.Time, o.Cost + other.Cost, o.Third + other.Third, o.Fourth + other.Fourth}
}

// Minus returns o less other.
func (o Objectives) Minus(other Objectives) Objectives {
	return Objectives{o.Time - other.Time, o.Cost - other.Cost, o.Third - other.Third, o.Fourth - other.Fourth}
}

// Times multiplies each number of o by its counterpart in other.
func (o Objectives) Times(other Objectives) Objectives {
	return Objectives{o.Time * other.Time, o.Cost * other.Cost, o.Third * other.Third, o.Fourth * other.Fourth}
}

// Over returns o in units of scale. An objective with no scale is unused, and gives zero.
func (o Objectives) Over(scale Objectives) Objectives {
	return Objectives{
		over(o.Time, scale.Time), over(o.Cost, scale.Cost), over(o.Third, scale.Third), over(o.Fourth, scale.Fourth),
	}
}

func over(value, unit float64) float64 {
	if unit == 0 {
		return 0
	}
	return value / unit
}

// Divided returns o divided by n, which makes a sum a mean.
func (o Objectives) Divided(n float64) Objectives {
	return Objectives{o.Time / n, o.Cost / n, o.Third / n, o.Fourth / n}
}

// Sum adds the numbers up.
func (o Objectives) Sum() float64 { return o.Time + o.Cost + o.Third + o.Fourth }

// Dot returns the sum of the products of o's numbers and other's.
func (o Objectives) Dot(other Objectives) float64 {
	return o.Time*other.Time + o.Cost*other.Cost + o.Third*other.Third + o.Fourth*other.Fourth
}

// Min returns the lower of o and other in each objective.
func (o Objectives) Min(other Objectives) Objectives {
	return Objectives{
		min(o.Time, other.Time), min(o.Cost, other.Cost), min(o.Third, other.Third), min(o.Fourth, other.Fourth),
	}
}

// Max returns the higher of o and other in each objective.
func (o Objectives) Max(other Objectives) Objectives {
	return Objectives{
		max(o.Time, other.Time), max(o.Cost, other.Cost), max(o.Third, other.Third), max(o.Fourth, other.Fourth),
	}
}
