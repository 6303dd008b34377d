package envs

import (
	"io"
)

// Datasets is implemented by a [Problem] whose instances can be stored in a file.
type Datasets interface {
	// ReadDataset returns at least one instance, or an error that names the file and the fault.
	ReadDataset(path string) ([]Instance, error)
	// WriteDataset stores count of the problem's instances. It may ask for each more than once, so that it need
	// hold only one at a time.
	WriteDataset(w io.Writer, count int, instance func(index int) (Instance, error)) error
}

// DatasetsOf returns a problem's [Datasets], or nil if it has none.
func DatasetsOf(problem Problem) Datasets {
	datasets, _ := problem.(Datasets)
	return datasets
}

// Tuned is implemented by [Settings] whose problem trains best with other defaults than the trainer's own.
type Tuned interface {
	// Training returns those defaults as the text of flags, by name, such as "gamma": "1".
	Training() map[string]string
}

// TrainingDefaults returns those of settings that are [Tuned], or nil.
func TrainingDefaults(settings Settings) map[string]string {
	if tuned, ok := settings.(Tuned); ok {
		return tuned.Training()
	}
	return nil
}

// Estimator is implemented by an [Episode] that can tell how good an option looks. It enables the baseline greedy.
type Estimator interface {
	// Estimate scores one of the options last offered. Lower is better, and only differences count.
	Estimate(candidate, option int) float64
}
