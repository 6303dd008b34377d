package importer

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/ppotrain/ppotrain/gen"
)

const (
	// submitSlack is the seconds by which a parent may seem to complete after its child's submission, since some
	// executors report whole seconds.
	submitSlack = 1
	// Between two processes, each task waits for at most the last maxPairs / tasks to complete, or minParents.
	maxPairs, minParents = 200_000, 8
	maxProcesses         = 5000
)

var (
	dagName   = regexp.MustCompile(`(?i)^(.*[^a-z])?(dag|flowchart)([^a-z].*)?\.(dot|gv|mmd|html)$`)
	nonDigits = regexp.MustCompile(`\D`)
)

// dagBeside finds the DAG in a trace's folder. Of several runs' it takes the one with the trace's time stamp.
func dagBeside(trace string) (string, error) {
	entries, _ := os.ReadDir(filepath.Dir(trace)) // a pipe has no folder
	var all, stamped []string
	stamp := nonDigits.ReplaceAllString(filepath.Base(trace), "")
	for _, entry := range entries {
		if name := entry.Name(); dagName.MatchString(name) {
			if all = append(all, name); nonDigits.ReplaceAllString(name, "") == stamp {
				stamped = append(stamped, name)
			}
		}
	}
	if stamped != nil {
		all = stamped
	}
	stem := func(name string) string { return strings.TrimSuffix(name, filepath.Ext(name)) }
	switch {
	case all == nil:
		return "", errors.New("a Nextflow trace has no dependencies; name its DAG with --dag, or keep it beside the " +
			"trace. nextflow run -preview -with-dag dag.dot draws one without running any task")
	case slices.ContainsFunc(all, func(name string) bool { return stem(name) != stem(all[0]) }):
		return "", fmt.Errorf("the trace's DAG could be any of %s; name it with --dag", gen.QuotedNames(all, ", "))
	}
	return filepath.Join(filepath.Dir(trace), all[0]), nil
}

// inferDependencies makes a task wait for those tasks of its upstream processes that had completed when it was
// submitted, and only for those with its tag if there are any. The tasks are in the order of their submission.
func (d *draft) inferDependencies(tasks []attempt, byProcess map[string][]int32, dagPath string) error {
	if len(byProcess) > maxProcesses {
		return fmt.Errorf("the trace passes the limit of %d processes", maxProcesses)
	}
	g, err := readDrawing(dagPath)
	if err != nil {
		return fmt.Errorf("its DAG: %w", err)
	}
	processes := slices.Sorted(maps.Keys(byProcess))
	upstream, undrawn := g.upstream(processes)
	if len(undrawn) == len(processes) {
		return fmt.Errorf("the DAG %s has none of its processes, such as %.80q; is it of another pipeline?",
			dagPath, undrawn[0])
	} else if undrawn != nil {
		d.warnf("the DAG %s lacks %s, whose tasks therefore wait for none", dagPath, gen.QuotedNames(undrawn, ", "))
	}
	done := map[string]completions{}
	for process, members := range byProcess {
		done[process] = newCompletions(tasks, members)
	}
	tagged, thinned := 0, false
	for child, task := range tasks {
		most := max(maxPairs/len(byProcess[task.process]), minParents)
		for _, process := range upstream[task.process] {
			parents := done[process].before(tasks, child, task.tag, most+1)
			if task.tag != "" && parents != nil {
				tagged += min(len(parents), most)
			} else {
				parents = done[process].before(tasks, child, "", most+1)
			}
			thinned = thinned || len(parents) > most
			for _, parent := range parents[:min(len(parents), most)] {
				if err := d.addDependency(parent, int32(child), 0); err != nil {
					return err
				}
			}
		}
	}
	d.notef("inferred the dependencies from %s and the trace: %d by a shared tag, and %d by time alone; they carry "+
		"no data", dagPath, tagged, len(d.Dependencies)-tagged)
	if thinned {
		d.notef("between the largest processes, a task waits only for the last tasks that completed before it")
	}
	return nil
}

// completions lists a process's tasks in the order of their completion: by tag, and all of them under "".
type completions map[string][]int32

func newCompletions(tasks []attempt, members []int32) completions {
	// Nextflow names an untagged task by its number in the process, which says nothing of its inputs.
	numbered := !slices.ContainsFunc(members, func(t int32) bool {
		number, err := strconv.Atoi(tasks[t].tag)
		return !tasks[t].tagFromName || err != nil || number < 1 || number > len(members)
	})
	c := completions{"": slices.Clone(members)}
	slices.SortStableFunc(c[""], func(a, b int32) int { return cmp.Compare(tasks[a].complete, tasks[b].complete) })
	for _, t := range c[""] {
		if tag := tasks[t].tag; tag != "" && !numbered {
			c[tag] = append(c[tag], t)
		}
	}
	return c
}

// before returns at most count tasks with a tag that had completed at a child's submission, the latest first.
func (c completions) before(tasks []attempt, child int, tag string, count int) (parents []int32) {
	list := c[tag]
	end := sort.Search(len(list), func(i int) bool { return tasks[list[i]].complete > tasks[child].submit+submitSlack })
	for i := end - 1; i >= 0 && len(parents) < count; i-- {
		if int(list[i]) < child { // so no cycle can form
			parents = append(parents, list[i])
		}
	}
	return parents
}

// upstream returns the processes that feed each process, and those that the drawing lacks. It looks through
// channels, operators and processes that ran no task, whose outputs close only when their inputs have.
func (g *drawing) upstream(processes []string) (upstream map[string][]string, undrawn []string) {
	byLabel, byShortName := map[string][]int32{}, map[string][]int32{}
	for i, node := range g.nodes {
		byLabel[node.label] = append(byLabel[node.label], int32(i))
		byShortName[shortName(node.label)] = append(byShortName[shortName(node.label)], int32(i))
	}
	nodesOf, processesAt := map[string][]int32{}, make([][]string, len(g.nodes))
	for _, process := range processes {
		// A drawing may leave out the outer workflows, or all of them.
		for name, more := process, true; more && nodesOf[process] == nil; _, name, more = strings.Cut(name, ":") {
			nodesOf[process] = byLabel[name]
		}
		if same := byShortName[shortName(process)]; nodesOf[process] == nil && len(same) == 1 {
			nodesOf[process] = same
		} else if nodesOf[process] == nil {
			undrawn = append(undrawn, process)
		}
		for _, node := range nodesOf[process] {
			processesAt[node] = append(processesAt[node], process)
		}
	}
	upstream, seenBy := map[string][]string{}, make([]string, len(g.nodes))
	for _, process := range processes {
		for stack := slices.Clone(nodesOf[process]); len(stack) > 0; {
			node := stack[len(stack)-1]
			stack = stack[:len(stack)-1]
			for _, parent := range g.nodes[node].parents {
				if seenBy[parent] == process {
					continue
				}
				seenBy[parent], upstream[process] = process, append(upstream[process], processesAt[parent]...)
				if processesAt[parent] == nil {
					stack = append(stack, parent)
				}
			}
		}
		slices.Sort(upstream[process])
		upstream[process] = slices.DeleteFunc(slices.Compact(upstream[process]),
			func(p string) bool { return p == process })
	}
	return upstream, undrawn
}
