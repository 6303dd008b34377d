package atomicfile

import (
	"os"

	"github.com/gofrs/flock"
)

// NewLock returns a lock between processes, on a file in a folder that exists. The file is opened for writing, without
// which NFS refuses an exclusive lock. The system releases the lock when the process ends, however it ends.
func NewLock(path string) *flock.Flock {
	const flags = os.O_CREATE | os.O_RDWR
	// The mode is set here, for others who share the folder. Given a mode that the umask then narrows, flock would not
	// open the file again after EBADF or EIO.
	if file, err := os.OpenFile(path, flags, 0o666); err == nil { // locking reports the error
		_ = file.Close()
	}
	return flock.New(path, flock.SetFlag(flags))
}
