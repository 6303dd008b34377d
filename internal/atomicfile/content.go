package atomicfile

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
	"os"
)

// Copy writes a file's content to w.
func Copy(w io.Writer, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(w, file)
	return err
}

// CopyFile is [Write] for the content of another file.
func CopyFile(from, to string) error {
	return Write(to, func(w io.Writer) error { return Copy(w, from) })
}

// Hash returns the SHA-256 of a file's content in hexadecimal.
func Hash(path string) (string, error) {
	hash := sha256.New()
	err := Copy(hash, path)
	return hex.EncodeToString(hash.Sum(nil)), err
}

// Same reports whether two paths lead to one existing file.
func Same(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}
