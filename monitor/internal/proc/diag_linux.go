package proc

import (
	"encoding/binary"
	"errors"
	"net/netip"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// The layouts are those of sock_diag(7), linux/unix_diag.h and linux/inet_diag.h.
const (
	stateEstablished = 1
	stateListen      = 10

	unixRequestSize, unixReplySize = 24, 16
	inetRequestSize, inetReplySize = 56, 72

	showName, showPeer, showWaiting = 0x01, 0x04, 0x08

	attrName, attrPeer, attrWaiting, attrShutdown = 0, 2, 3, 6

	bothWays = 3 // RCV_SHUTDOWN | SEND_SHUTDOWN, which closing a peer sets
)

const dumpBytes = 32 << 10

var dumpBuffers = sync.Pool{New: func() any { return new([dumpBytes]byte) }}

var native = binary.NativeEndian

type unixSocket struct {
	inode, peer         uint32
	name                string
	listening, shutDown bool
	// waiting are the callers that a listener has not yet accepted.
	waiting []uint32
}

type tcpSocket struct {
	inode         uint32
	local, remote netip.AddrPort
	listening     bool
	family        byte
}

func dumpUnix(visit func(unixSocket)) error {
	request := make([]byte, unixRequestSize)
	request[0] = unix.AF_UNIX
	native.PutUint32(request[4:], ^uint32(0))
	native.PutUint32(request[12:], showName|showPeer|showWaiting)
	return dump(request, unixReplySize, func(reply []byte) { visit(parseUnixSocket(reply)) })
}

func parseUnixSocket(reply []byte) unixSocket {
	s := unixSocket{inode: native.Uint32(reply[4:]), listening: reply[2] == stateListen}
	for rest := reply[unixReplySize:]; len(rest) >= unix.SizeofRtAttr; {
		size := int(native.Uint16(rest))
		if size < unix.SizeofRtAttr || size > len(rest) {
			break
		}
		switch kind, value := native.Uint16(rest[2:]), rest[unix.SizeofRtAttr:size]; {
		case kind == attrName:
			s.name = strings.TrimRight(string(value), "\x00")
		case kind == attrPeer && len(value) >= 4:
			s.peer = native.Uint32(value)
		case kind == attrShutdown && len(value) >= 1:
			s.shutDown = value[0] == bothWays
		case kind == attrWaiting:
			for ; len(value) >= 4; value = value[4:] {
				if caller := native.Uint32(value); caller != 0 {
					s.waiting = append(s.waiting, caller)
				}
			}
		}
		rest = rest[min((size+3)&^3, len(rest)):]
	}
	return s
}

func dumpTCP(family byte, visit func(tcpSocket)) error {
	request := make([]byte, inetRequestSize)
	request[0], request[1] = family, unix.IPPROTO_TCP
	native.PutUint32(request[4:], 1<<stateEstablished|1<<stateListen)
	return dump(request, inetReplySize, func(reply []byte) { visit(parseTCPSocket(reply)) })
}

func parseTCPSocket(reply []byte) tcpSocket {
	size := 16
	if reply[0] == unix.AF_INET {
		size = 4
	}
	address := func(addressAt, portAt int) netip.AddrPort {
		addr, _ := netip.AddrFromSlice(reply[addressAt : addressAt+size])
		return netip.AddrPortFrom(addr.Unmap(), binary.BigEndian.Uint16(reply[portAt:]))
	}
	return tcpSocket{family: reply[0], inode: native.Uint32(reply[68:]), local: address(8, 4), remote: address(24, 6), listening: reply[1] == stateListen}
}

// dump sends one sock_diag request, and visits each reply.
func dump(request []byte, replySize int, visit func([]byte)) error {
	fd, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, unix.NETLINK_SOCK_DIAG)
	if err != nil {
		return err
	}
	defer closeFD(fd)
	message := append(make([]byte, unix.SizeofNlMsghdr), request...)
	native.PutUint32(message, uint32(len(message)))
	native.PutUint16(message[4:], unix.SOCK_DIAG_BY_FAMILY)
	native.PutUint16(message[6:], unix.NLM_F_REQUEST|unix.NLM_F_DUMP)
	if err := unix.Sendto(fd, message, 0, &unix.SockaddrNetlink{Family: unix.AF_NETLINK}); err != nil {
		return err
	}
	buffer := dumpBuffers.Get().(*[dumpBytes]byte)
	defer dumpBuffers.Put(buffer)
	for {
		n, err := unix.Read(fd, buffer[:])
		if errors.Is(err, unix.EINTR) {
			continue
		}
		if err != nil {
			return err
		}
		replies, err := syscall.ParseNetlinkMessage(buffer[:n])
		if err != nil {
			return err
		}
		for _, reply := range replies {
			switch {
			case reply.Header.Type == unix.NLMSG_DONE || reply.Header.Type == unix.NLMSG_ERROR:
				return netlinkStatus(reply.Data)
			case len(reply.Data) < replySize:
				return errors.New("sock_diag: short reply")
			}
			visit(reply.Data)
		}
	}
}

func netlinkStatus(data []byte) error {
	if len(data) < 4 || native.Uint32(data) == 0 {
		return nil
	}
	return unix.Errno(-int32(native.Uint32(data)))
}
