// Package pictures draws what single commands show with --plot. Each picture holds a command's results, and has a
// Write method.
package pictures
