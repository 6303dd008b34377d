// Package gen draws problem instances and stores them as datasets. It holds data and no rules: the packages under envs
// give an instance its meaning, and [github.com/ppotrain/ppotrain/gen/importer] reads other tools' files.
//
// Each environment that has datasets has its parts here:
//
//	environment  instance   drawn by                   stored by
//	placement    Placement  PlacementGenerator         WritePlacements, ReadPlacements
//	workflow     Workflow   WorkflowGenerator          WriteWorkflows, ReadWorkflows
//	shop         Shop       ShopGenerator              WriteShops, ReadShops
//	cluster      Workload   envs/cluster, from traces  WriteWorkloads, ReadWorkloads
//
// A generator is a struct of distributions. Begin with a default one, such as [DefaultShopGenerator],
// change its fields, call Validate once, and then Generate. The same random stream always gives the same instance.
//
// A dataset is an npz file, which NumPy can open, and [DatasetEnv] tells whose instances it holds. A writer takes a
// function from an index to an instance, so that a large dataset need not fit in memory. It may ask for an index
// several times, and must get the same instance each time. docs/formats.md gives the arrays.
package gen
