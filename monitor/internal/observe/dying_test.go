package observe

import (
	"io/fs"
	"testing"
	"time"

	"unowned/monitor/internal/client"
	"unowned/monitor/internal/fact"
	"unowned/monitor/internal/proc"
	"unowned/monitor/internal/reconcile"
)

// lone is a table of one process.
type lone struct {
	image       uint64
	description proc.Description
	err         error
}

func (l *lone) List() ([]proc.Entry, error) {
	return []proc.Entry{{Image: l.image, Row: fact.Row{ID: fact.ID{PID: 7, Start: 1}, Mine: true}}}, nil
}

func (l *lone) Describe(fact.ID) (proc.Description, error) { return l.description, l.err }

func (*lone) Inspect([]fact.ID) map[int]*proc.Inspection { return map[int]*proc.Inspection{7: {}} }

func (*lone) StreamsErr() error { return nil }

// Were a dying client taken for an ordinary process, the ledger would give its children to its starter.
func TestAClientIsOneUntilItHasGone(t *testing.T) {
	for name, c := range map[string]struct {
		later lone
		want  fact.Role
	}{
		"it has let go of its memory": {lone{}, fact.Session},
		"it ends during the scan":     {lone{err: proc.ErrGone}, fact.Session},
		"it runs something hidden":    {lone{err: fs.ErrPermission}, fact.NoRole},
		"it runs something else":      {lone{description: proc.Description{Exe: "/bin/make", Args: []string{"make"}}}, fact.NoRole},
	} {
		t.Run(name, func(t *testing.T) {
			places := client.Places{Home: t.TempDir(), Root: t.TempDir()}
			table := &lone{image: 1, description: proc.Description{Exe: "/bin/opencode", Args: []string{"opencode"}}}
			catalogue := reconcile.New(places)
			observer := New(table, places, catalogue)
			for _, want := range []fact.Role{fact.Session, c.want} {
				catalogue.NextScan()
				seen, err := observer.Observe(time.Now(), func(fact.ID) bool { return false })
				if err != nil {
					t.Fatal(err)
				}
				if got := seen.Processes[0].Role; got != want {
					t.Fatalf("its role is %v, want %v", got, want)
				}
				*table = c.later
			}
		})
	}
}
