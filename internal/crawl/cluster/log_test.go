package cluster

import (
	"log/slog"
	"strings"
	"testing"
)

func TestDebugLogHoldsOnlyRiversWarnings(t *testing.T) {
	var out strings.Builder
	log := riverLog(slog.New(slog.NewTextHandler(&out, &slog.HandlerOptions{Level: slog.LevelDebug}))).With("part", "producer").WithGroup("job")
	log.Debug("chatter")
	log.Info("chatter")
	log.Warn("trouble")
	if strings.Contains(out.String(), "chatter") || !strings.Contains(out.String(), "trouble") {
		t.Errorf("the log is\n%s", &out)
	}
}
