package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// probe is a grid's command in tests. Its arguments are verbs, each with one operand, which it does in order.
func probe() {
	check := func(err error) {
		if err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
	}
	exists := func(path string) bool {
		_, err := os.Stat(path)
		return err == nil
	}
	for args := os.Args[1:]; len(args) >= 2; args = args[2:] {
		switch operand := args[1]; args[0] {
		case "say":
			fmt.Println(operand)
		case "warn":
			fmt.Fprintln(os.Stderr, operand)
		case "show":
			fmt.Printf("<%s>\n", operand)
		case "variable":
			fmt.Printf("<%s>\n", os.Getenv(operand))
		case "tally": // adds a byte to a file
			check(os.MkdirAll(filepath.Dir(operand), 0o777))
			file, err := os.OpenFile(operand, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
			check(err)
			_, err = file.WriteString("x")
			check(err)
			check(file.Close())
		case "fail-if":
			if exists(operand) {
				os.Exit(3)
			}
		case "fail-at-first": // until a tally has passed one
			if tally, _ := os.ReadFile(operand); strings.Count(string(tally), "x") < 2 {
				os.Exit(4)
			}
		case "wait-while":
			for exists(operand) {
				time.Sleep(10 * time.Millisecond)
			}
		}
	}
}
