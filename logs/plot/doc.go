// Package plot draws what runs have logged, as figures and as one HTML report.
//
// [Write] takes up to eight runs from [logs.Read], finished or not, and draws them side by side:
//
//	fronts                 one instance's fronts, of the policy and of other methods
//	front                  each weight's best checkpoint, beside the baselines
//	validation, return     learning curves, with a panel for each weight
//	losses, diagnostics    PPO's own measures, with a line for each weight
//	placements             the devices that the policy chose as training went on
//	graph, graph_training  one instance, with each task in its device's colour
//
// Each figure goes into [FiguresFolder] as PNG, SVG and PDF, with its data as CSV. [ReportFile] holds them all, with
// each run's verdict, results and settings, and needs no other file. The package reads only logs, so it draws a run of any
// environment, and leaves out a figure for which that environment logs nothing.
package plot
