package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"a3s-action/internal/version"
)

func newVersionCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			data := struct {
				Version string `json:"version"`
			}{version.String()}
			return succeed(a, cmd, &data, func(w io.Writer) { fmt.Fprintln(w, "a3s", data.Version) })
		},
	}
}
