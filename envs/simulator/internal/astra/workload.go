package astra

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

var (
	parallelisms = []string{
		"DATA", "MODEL", "MICRO", "HYBRID_DATA_MODEL", "HYBRID_MODEL_DATA", "HYBRID_CUSTOMIZED", "HYBRID_DLRM", "HYBRID_DLRM_ENHANCED",
		"HYBRID_TRANSFORMER", "HYBRID_TRANSFORMER_FWD_IN_BCKWD", "DISTRIBUTED_INFERENCE",
	}
	communications = []string{"NONE", "ALLREDUCE", "ALLTOALL", "ALLREDUCEALLTOALL", "ALLGATHER", "REDUCESCATTER"}
)

type word struct {
	text string
	line int
}

// scanner reads words as ASTRA-sim does, with no regard to lines. It keeps its first error.
type scanner struct {
	words []word
	line  int
	err   error
}

func (s *scanner) next(what string) string {
	if len(s.words) == 0 {
		s.fail("the file ends where %s should follow", what)
		return ""
	}
	first := s.words[0]
	s.words, s.line = s.words[1:], first.line
	return first.text
}

func (s *scanner) fail(format string, args ...any) {
	if s.err == nil {
		s.err = fmt.Errorf("line %d: %w", max(s.line, 1), fmt.Errorf(format, args...))
	}
}

func (s *scanner) number(what string, least int64) int64 {
	text := s.next(what)
	v, err := strconv.ParseInt(text, 10, 64)
	if err != nil || v < least {
		s.fail("%s is %.40q; expected a whole number from %d", what, text, least)
	}
	return v
}

func (s *scanner) oneOf(what string, allowed []string) string {
	text := s.next(what)
	if !slices.Contains(allowed, text) {
		s.fail("%s is %.40q; choose from %s", what, text, strings.Join(allowed, ", "))
	}
	return text
}

// CheckWorkload checks a workload file. ASTRA-sim would take a misspelt collective for none, and read zeros for all
// that follows a bad number.
func CheckWorkload(text []byte) (warnings []string, err error) {
	s := new(scanner)
	for i, line := range strings.Split(string(text), "\n") {
		for field := range strings.FieldsSeq(line) {
			s.words = append(s.words, word{field, i + 1})
		}
	}
	parallelism := s.oneOf("the parallelism", parallelisms)
	s.header(parallelism)
	layers := s.number("the number of layers", 1)
	for layer := int64(0); layer < layers && s.err == nil; layer++ {
		s.next(fmt.Sprintf("layer %d of %d", layer+1, layers))
		s.number("the dependency", -1)
		for _, pass := range []string{"forward", "input-gradient", "weight-gradient"} {
			s.number("the "+pass+" compute time", 0)
			s.oneOf("the "+pass+" collective", communications)
			s.number("the "+pass+" size", 0)
		}
		s.number("the update time", 0)
		if parallelism == "HYBRID_CUSTOMIZED" {
			s.oneOf("the layer's parallelism", parallelisms)
		}
	}
	if s.err == nil && len(s.words) > 0 {
		warnings = append(warnings, fmt.Sprintf("line %d: ASTRA-sim ignores all from here on, since the number of layers is %d", s.words[0].line, layers))
	}
	return warnings, s.err
}

func (s *scanner) header(parallelism string) {
	if strings.HasPrefix(parallelism, "HYBRID_DLRM") {
		s.number("the last bottom layer", 0)
	}
	if strings.HasPrefix(parallelism, "HYBRID_TRANSFORMER") {
		s.next("model_parallel_NPU_group:")
		s.number("the model-parallel group", 1)
	}
	for _, list := range []string{"checkpoints:", "checkpoint_initiates:"} {
		if strings.HasSuffix(parallelism, "_FWD_IN_BCKWD") {
			s.next(list)
			for count := s.number("the count of "+list, 0); count > 0 && s.err == nil; count-- {
				s.number("a layer of "+list, 0)
			}
		}
	}
}
