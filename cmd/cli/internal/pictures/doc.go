// Package pictures draws what single commands show with --plot. Each picture is plain data with a Write method.
package pictures
