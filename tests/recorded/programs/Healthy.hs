-- Healthy programs that look a little like sick ones. Usage: Healthy NAME SIZE
module Main (main) where
import Control.Concurrent
import Control.Concurrent.Async
import Control.Concurrent.STM
import Control.Exception (evaluate)
import Control.Monad
import Control.Parallel (par, pseq)
import qualified Data.ByteString as B
import qualified Data.IntMap.Strict as M
import Data.List (foldl')
import System.Environment (getArgs)

work :: Int -> Int -> Int
work n s = foldl' (\a i -> a + length (show i)) 0 [s .. s + n]
{-# NOINLINE work #-}

compute :: Int -> Int -> IO Int
compute n s = evaluate (work n s)

-- A cache that fills, and then drops an entry for each that it takes.
cache :: Int -> IO ()
cache size = print . M.size $ foldl' step M.empty [1 .. 5 * size]
  where step m k = M.delete (k - size) (M.insert k (work 12 k) m)

-- Loads a table, and then only reads it.
batch :: Int -> IO ()
batch size = do
  table <- evaluate (M.fromDistinctAscList [(k, k) | k <- [1 .. size]])
  forM_ [1 .. 3] $ \pass -> print (M.foldl' (\a v -> a + work 3 (v + pass)) 0 table)

-- Builds and drops one table after another.
sawtooth :: Int -> IO ()
sawtooth size = forM_ [1 .. 6] $ \r ->
  print . M.size $ foldl' (\m k -> M.insert k (work 12 (k + r)) m) M.empty [1 .. size]

-- Buffers that come and go.
buffers :: Int -> IO ()
buffers size = forM_ [1 .. 8 :: Int] $ \r -> do
  held <- forM [1 .. size] $ \i -> compute 200 i >> evaluate (B.replicate 16000 (fromIntegral r))
  print (sum (map B.length held))

-- Stages of the given costs, joined by bounded channels.
pipeline :: IO (Int -> IO (), IO Int) -> [Int] -> Int -> IO ()
pipeline channel costs size = foldM stage (pure 100000) costs >>= replicateM_ size
  where stage receive cost = do
          (send, next) <- channel
          _ <- forkIO . replicateM_ size $ receive >>= compute cost >>= send
          pure next

viaMVar, viaQueue :: IO (Int -> IO (), IO Int)
viaMVar = (\v -> (putMVar v, takeMVar v)) <$> newEmptyMVar
viaQueue = (\q -> (atomically . writeTBQueue q, atomically (readTBQueue q))) <$> newTBQueueIO 8

-- Workers that mostly wait, because their jobs are slow to come.
pool :: IO (Int -> IO (), IO Int) -> Int -> IO ()
pool channel size = do
  (send, receive) <- channel
  replicateM_ 6 . forkIO . forever $ receive >>= compute 500
  forM_ [1 .. size] (compute 5000 >=> send)

-- A thread for each request, with a short lock on a counter.
server :: Int -> IO ()
server size = do
  served <- newMVar (0 :: Int)
  forM_ [1 .. size] $ \i -> do
    replicateM_ 4 . forkIO $ compute 1500 i >> threadDelay 20000 >> modifyMVar_ served (pure $!)
    threadDelay 1000

-- Many connections that open at the start and then stay quiet.
connections :: Int -> IO ()
connections size = do
  closing <- newEmptyMVar
  replicateM_ size (forkIO (readMVar closing))
  forM_ [1 .. 300] $ \i -> compute 5000 i >> threadDelay 1000
  putMVar closing ()

-- Equal workers, which hold their lock only to add up.
workers :: Int -> IO ()
workers size = do
  total <- newMVar 0
  forConcurrently_ [0 .. 3] $ \w -> forM_ [1 .. size] $ \i ->
    compute 40000 (w + i) >>= \x -> modifyMVar_ total (\t -> pure $! t + x)

-- Most of its sparks fizzle, as they should once every capability has work.
divide :: Int -> Int -> Int
divide from n
  | n < 4000 = work n from
  | otherwise = a `par` b `pseq` a + b
  where a = divide from (n `div` 2)
        b = divide (from + n `div` 2) (n `div` 2)

main :: IO ()
main = do
  [name, size] <- getArgs
  ($ read size) $ case name of
    "cache" -> cache
    "batch" -> batch
    "sawtooth" -> sawtooth
    "buffers" -> buffers
    "pipeline-mvar" -> pipeline viaMVar [2000, 2000, 2000, 2000]
    "pipeline-uneven" -> pipeline viaMVar [500, 6000, 500]
    "pipeline-stm" -> pipeline viaQueue [1000, 5000, 1000]
    "pool-chan" -> pool ((\c -> (writeChan c, readChan c)) <$> newChan)
    "pool-stm" -> pool viaQueue
    "server" -> server
    "connections" -> connections
    "workers" -> workers
    "divide" -> print . divide 0
    _ -> print . (`work` 0)
