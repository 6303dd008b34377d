package models

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/gnn"
	"github.com/ppotrain/ppotrain/internal/tensorfile"
)

var checkpointFormat = tensorfile.Format{Name: "ppotrain checkpoint", Version: 1}

// Checkpoint is a model and where it came from. It is stored as safetensors, with no clock time and no paths.
type Checkpoint struct {
	Model    *Model
	Env      string
	Code     string // of the weight that it was trained at
	Update   int
	Parent   string            // the SHA-256 of the checkpoint file that training started from, if any
	Settings map[string]string // the training settings, by flag name

	lackedSlope bool // the file had none, so it is zero
}

// architecture is the metadata that gives the tensors their meaning.
type architecture struct {
	Config
	Features envs.Shape `json:"features"`
	// Slope says that the file has the [slopeTensor], which the first release lacked. Zeros give that release's scores.
	Slope bool `json:"slope,omitempty"`
}

// MarshalBinary returns the checkpoint file's bytes.
func (c *Checkpoint) MarshalBinary() ([]byte, error) {
	network, networkErr := json.Marshal(architecture{c.Model.Config, c.Model.Shape, c.Model.hasSlope()})
	settings, settingsErr := json.Marshal(c.Settings)
	if err := errors.Join(networkErr, settingsErr); err != nil {
		return nil, err
	}
	file := tensorfile.New(map[string]string{
		"env": c.Env, "code": c.Code, "update": strconv.Itoa(c.Update), "parent": c.Parent,
		"network": string(network), "settings": string(settings),
	})
	layout, params := c.Model.layout(), c.Model.Params
	if size := gnn.Size(layout); len(params) != size {
		return nil, fmt.Errorf("the model has %d parameters, but its architecture needs %d", len(params), size)
	}
	for _, p := range layout {
		file.PutFloats(p.Name, p.Shape, params[:p.Size()])
		params = params[p.Size():]
	}
	return checkpointFormat.Encode(file)
}

// UnmarshalBinary checks and decodes a checkpoint file's bytes.
func (c *Checkpoint) UnmarshalBinary(data []byte) error {
	file, err := checkpointFormat.Decode(data)
	if err != nil {
		return err
	}
	meta := file.Metadata
	*c = Checkpoint{Env: meta["env"], Code: meta["code"], Parent: meta["parent"]}
	var network architecture
	c.Update, err = strconv.Atoi(meta["update"])
	err = errors.Join(err, json.Unmarshal([]byte(meta["network"]), &network),
		json.Unmarshal([]byte(meta["settings"]), &c.Settings))
	c.Model = &Model{Config: network.Config, Shape: network.Features}
	if err == nil {
		err = c.Model.validate()
	}
	if err != nil {
		return fmt.Errorf("its metadata is invalid: %w", err)
	}
	for _, p := range c.Model.layout() {
		if p.Name == slopeTensor && !network.Slope {
			c.lackedSlope = true
			c.Model.Params = append(c.Model.Params, make([]float32, p.Size())...)
			continue
		}
		values, err := file.Floats(p.Name, p.Shape...)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(values, func(v float32) bool { return v*0 != 0 }) {
			return fmt.Errorf("tensor %q holds a value that is not finite", p.Name)
		}
		c.Model.Params = append(c.Model.Params, values...)
	}
	return nil
}

// ReadAlongside returns a value for each of the model's parameters, such as an optimiser's, from a tensor that was saved
// with the checkpoint.
func (c *Checkpoint) ReadAlongside(read func(count int) ([]float32, error)) ([]float32, error) {
	if !c.lackedSlope {
		return read(len(c.Model.Params))
	}
	width := c.Model.Config.Hidden
	values, err := read(len(c.Model.Params) - width)
	if err != nil {
		return nil, err
	}
	return slices.Insert(values, width, make([]float32, width)...), nil
}

// Load reads a checkpoint file. It also returns the file's SHA-256, by which its descendants name it.
func Load(path string) (c *Checkpoint, hash string, err error) {
	data, err := tensorfile.Read(path)
	if err != nil {
		return nil, "", err
	}
	c = new(Checkpoint)
	if err := c.UnmarshalBinary(data); err != nil {
		return nil, "", fmt.Errorf("%s: %w", path, err)
	}
	return c, tensorfile.Hash(data), nil
}

// Fits reports whether the checkpoint can play an environment. One that names a view of its own fits whatever shape
// the environment usually has, since [envs.Play] asks the instance for that view.
func (c *Checkpoint) Fits(env string, shape envs.Shape) error {
	if c.Env != env && c.Model.Shape.View != env { // a view may be another environment's episode
		return fmt.Errorf("it was trained on the environment %q, not %q", c.Env, env)
	}
	if own := c.Model.Shape; own != shape && (own.View == "" || own.View == shape.View) {
		if c.Code == envs.Front.Code() && own.Candidate > shape.Candidate {
			return errors.New("it is a front policy, which plays only under a limit on the cost")
		}
		return fmt.Errorf("it takes features %+v, but the environment gives %+v", c.Model.Shape, shape)
	}
	return nil
}

// Builtin returns a checkpoint that is part of the program: "workflow", "machines", "jobshop", "shop" or "online".
// All were trained on generated instances alone.
func Builtin(name string) (*Checkpoint, error) {
	c := new(Checkpoint)
	data, err := builtin.ReadFile("builtin/" + name + ".safetensors")
	if err == nil {
		err = c.UnmarshalBinary(data)
	}
	if err != nil {
		return nil, fmt.Errorf("the built-in checkpoint %q: %w", name, err)
	}
	return c, nil
}

// EncodeEvery returns the number of steps between encodings that the model was trained with, or 0 if the graph was
// encoded only when the environment asked.
func (c *Checkpoint) EncodeEvery() (int, error) {
	steps, err := strconv.Atoi(cmp.Or(c.Settings["encode-every"], "0"))
	if err != nil || steps < 0 {
		return 0, fmt.Errorf("its setting encode-every is %q; expected a number of steps", c.Settings["encode-every"])
	}
	return steps, nil
}
