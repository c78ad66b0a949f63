package notify

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/fsnotify/fsnotify"
)

// A click on a Windows toast starts a new process with a link. Any web page can open such a link,
// so it holds no plan, only a token. The plan stays in the tray, which leaves a file named for the
// token; the new process renames the file, which can succeed only once; and the tray sees that.
const (
	linkScheme  = "unowned"
	takenSuffix = ".taken"
)

var linkForm = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^` + linkScheme + `:(?://)?([a-z]+-[A-Z2-7]{26,64})/?$`)
})

// ErrStaleLink means that a notification has been clicked before, replaced or withdrawn.
var ErrStaleLink = errors.New("that notification is out of date")

func mailboxIn(stateDir string) string { return filepath.Join(stateDir, "offers") }

// Redeem passes the click on a notification's link to the tray that made the offer.
func Redeem(stateDir, link string) error {
	match := linkForm().FindStringSubmatch(link)
	if match == nil {
		return ErrStaleLink
	}
	path := filepath.Join(mailboxIn(stateDir), match[1])
	if os.Rename(path, path+takenSuffix) != nil {
		return ErrStaleLink
	}
	return nil
}

// mailbox is the tray's side of the links.
type mailbox struct {
	dir     string
	offers  offers
	watcher *fsnotify.Watcher
}

func openMailbox(stateDir string, events chan<- Event) (*mailbox, error) {
	m := &mailbox{dir: mailboxIn(stateDir)}
	if err := os.MkdirAll(m.dir, 0o700); err != nil {
		return nil, err
	}
	m.clear("")
	var err error
	if m.watcher, err = fsnotify.NewWatcher(); err != nil {
		return nil, err
	}
	if err := m.watcher.Add(m.dir); err != nil {
		return nil, errors.Join(err, m.watcher.Close())
	}
	go m.listen(events)
	return m, nil
}

// link makes a notice the current one on its topic, and returns the link that takes its offer.
func (m *mailbox) link(n Notice) (string, error) {
	m.withdraw(n.Topic)
	name := string(n.Topic) + "-" + m.offers.open(n)
	return linkScheme + ":" + name, os.WriteFile(filepath.Join(m.dir, name), nil, 0o600)
}

func (m *mailbox) withdraw(topic Topic) {
	if m.offers.withdraw(topic) {
		m.clear(string(topic))
	}
}

func (m *mailbox) clear(prefix string) {
	entries, _ := os.ReadDir(m.dir) // a file that stays names no offer, and so does nothing
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), prefix) {
			_ = os.Remove(filepath.Join(m.dir, entry.Name()))
		}
	}
}

func (m *mailbox) listen(events chan<- Event) {
	for {
		select {
		case change, open := <-m.watcher.Events:
			if !open {
				return
			}
			name, taken := strings.CutSuffix(filepath.Base(change.Name), takenSuffix)
			topic, token, _ := strings.Cut(name, "-")
			if !taken {
				continue
			}
			if event, ok := m.offers.settle(Topic(topic), token, true); ok {
				events <- event
			}
		case _, open := <-m.watcher.Errors: // a click that is lost can be made in the menu
			if !open {
				return
			}
		}
	}
}

func (m *mailbox) close() {
	_ = m.watcher.Close() // it only reads
	m.clear("")
}
