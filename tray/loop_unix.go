//go:build !windows && (!darwin || cgo)

package tray

import (
	"context"

	"fyne.io/systray"
)

// runLoop returns once the tray has quit. Here systray always calls onReady.
func runLoop(_ context.Context, onReady func()) error {
	survive(func() { systray.Run(onReady, nil) })
	return nil
}
