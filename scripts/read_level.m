function [words, memory] = read_level(path)
% READ_LEVEL  Read a hololex level, in MATLAB or Octave.
%   WORDS is a cell array, and the rows of MEMORY are their memory vectors:
%
%     [words, memory] = read_level('run/level-2.h5');
%     walked = memory(strcmp(words, 'walked'), :);
  if exist('OCTAVE_VERSION', 'builtin')
    level = load('-hdf5', path, 'labels', 'memory');
  elseif verLessThan('matlab', '9.11')
    error('A level has the layout of HDF5 1.10, which MATLAB reads from R2021b on.');
  else
    level = struct('labels', h5read(path, '/labels'), 'memory', h5read(path, '/memory'));
  end
  % /labels holds the words' bytes, each ended by a zero. Both programs see the file's matrix transposed.
  words = strsplit(native2unicode(reshape(uint8(level.labels(1:end - 1)), 1, []), 'UTF-8'), char(0)).';
  memory = level.memory.';
end
