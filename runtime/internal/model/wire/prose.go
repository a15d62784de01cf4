package wire

// Prose shows the texts of one turn as they arrive, parted as [Join] parts them.
type Prose struct {
	Show           func(string)
	started, ended bool
}

// Write shows more of the current text.
func (p *Prose) Write(text string) {
	if text == "" {
		return
	}
	if p.ended {
		text = TextBreak + text
	}
	p.started, p.ended = true, false
	p.Show(text)
}

// Break ends the current text.
func (p *Prose) Break() { p.ended = p.started }
