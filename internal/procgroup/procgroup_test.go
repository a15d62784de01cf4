//go:build unix

package procgroup_test

import (
	"bufio"
	"io"
	"os/exec"
	"testing"

	"a3s-action/internal/procgroup"
)

func TestKillEndsTheChildrenToo(t *testing.T) {
	cmd := exec.Command("sh", "-c", "(sleep 60; echo survived) & echo started; wait")
	pipe, _ := cmd.StdoutPipe()
	group, err := procgroup.Start(cmd)
	if err != nil {
		t.Fatal(err)
	}
	output := bufio.NewReader(pipe)
	if _, err := output.ReadString('\n'); err != nil {
		t.Fatal(err)
	}
	if err := group.Kill(); err != nil {
		t.Fatal(err)
	}
	if rest, _ := io.ReadAll(output); len(rest) > 0 || cmd.Wait() == nil {
		t.Errorf("the group went on: %q", rest)
	}
}
