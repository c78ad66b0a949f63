package proc

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// reader reads files in /proc through one buffer, with none of the system calls that os.File adds.
type reader struct{ buffer []byte }

const bufferSize = 8 << 10

func procPath(pid int, name string) string {
	return "/proc/" + strconv.Itoa(pid) + "/" + name
}

// read is for a file that the kernel hands over in one piece, so that a short read is its end. It
// returns bytes that are valid until the next call.
func (r *reader) read(path string) ([]byte, error) {
	return r.readUntil(path, func(got, room int) bool { return got < room })
}

// readRecords is for a file of which each read gives only whole records.
func (r *reader) readRecords(path string) ([]byte, error) {
	return r.readUntil(path, func(got, _ int) bool { return got == 0 })
}

func (r *reader) readUntil(path string, isEnd func(got, room int) bool) ([]byte, error) {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, orGone(err)
	}
	defer closeFD(fd)
	data := r.buffer[:0]
	for ended := false; !ended && len(data) < maxRead; {
		data = slices.Grow(data, bufferSize)
		room := data[len(data):cap(data)]
		n, err := unix.Read(fd, room)
		if errors.Is(err, unix.EINTR) {
			continue
		}
		if err != nil {
			return nil, orGone(err)
		}
		data, ended = data[:len(data)+n], isEnd(n, len(room))
	}
	if cap(data) <= 2*bufferSize { // one huge command line is no reason to stay large
		r.buffer = data
	}
	return data, nil
}

func (r *reader) stat(pid int) (stat, error) {
	line, err := r.read(procPath(pid, "stat"))
	if err != nil {
		return stat{}, err
	}
	if len(line) == 0 {
		return stat{}, ErrGone
	}
	return parseStat(line)
}

// link returns the target of a link, or "" if it cannot be read.
func (r *reader) link(path string) string {
	target, _ := r.readLink(path)
	return target
}

func (r *reader) readLink(path string) (string, error) {
	r.buffer = slices.Grow(r.buffer[:0], unix.PathMax)
	n, err := unix.Readlink(path, r.buffer[:unix.PathMax])
	if err != nil {
		return "", orGone(err)
	}
	return strings.TrimSuffix(string(r.buffer[:n]), " (deleted)"), nil
}

// numbersIn lists the entries of a folder whose names are numbers.
func (r *reader) numbersIn(path string) ([]int, error) {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, orGone(err)
	}
	defer closeFD(fd)
	r.buffer = slices.Grow(r.buffer[:0], bufferSize)
	var numbers []int
	for {
		n, err := unix.Getdents(fd, r.buffer[:bufferSize])
		switch {
		case errors.Is(err, unix.EINTR):
			continue
		case err != nil:
			return nil, orGone(err)
		case n == 0:
			return numbers, nil
		}
		const sizeAt, nameAt = unsafe.Offsetof(unix.Dirent{}.Reclen), unsafe.Offsetof(unix.Dirent{}.Name)
		for rest := r.buffer[:n]; len(rest) > 0; rest = rest[native.Uint16(rest[sizeAt:]):] {
			if name := rest[nameAt:]; name[0] >= '0' && name[0] <= '9' {
				numbers = append(numbers, int(digits(name)))
			}
		}
	}
}

func orGone(err error) error {
	if errors.Is(err, unix.ENOENT) || errors.Is(err, unix.ESRCH) {
		return ErrGone
	}
	return err
}

// closeFD is for descriptors that were not written to, where a failed close loses nothing.
func closeFD(fd int) { _ = unix.Close(fd) }
