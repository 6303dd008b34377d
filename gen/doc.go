// Package gen generates problem instances, and reads and writes them as npz datasets that NumPy can exchange.
//
// It holds plain data and no rules: what an instance costs is the business of the environments.
package gen
